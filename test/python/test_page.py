"""--report=FILE.html."""

from html.parser import HTMLParser

import tosa_ir
import tosa_passes

NAME = "</title><script>alert(1)</script>"


class Sizes(tosa_passes.Target):
    name, unit = "<b>own</b>", "<i>points</i>"

    def price(self, module):
        sizes = {op: op.output.type.nbytes() for op in self.ops_of(module)}
        return tosa_passes.Price(sum(sizes.values()), max(sizes.values()), 0, sizes, peaks=sizes)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


def test_the_page_draws_each_op_to_scale_and_keeps_names_as_text():
    module = tosa_ir.load(
        f"""func.func @main(%x: tensor<2x8xi8>) -> tensor<2x1xi8> {{
          %0 = tosa.clamp %x {{min_val = -128 : i8, max_val = 127 : i8}} : (tensor<2x8xi8>) -> tensor<2x8xi8>
          %1 = tosa.reduce_max %0 {{axis = 1 : i32}} : (tensor<2x8xi8>) -> tensor<2x1xi8> loc("{NAME}")
          return %1 : tensor<2x1xi8>
        }}""".encode()
    )
    (report,) = tosa_passes.run(module, tosa_passes.Optimize(target=Sizes()))
    page = Page(report.format_for("report.HTML"))
    bars = [float(own["height"]) for tag, own in page.tags if tag == "rect" and "class" not in own]
    assert bars == [100, 12.5, 12.5] * 2  # before and after, for the SRAM and for the cost
    assert NAME in page.text and Sizes.name in page.text and str(report) in page.text
    assert not [
        tag for tag, own in page.tags if tag in ("script", "i", "link") or {"src", "href"} & own.keys()
    ]
