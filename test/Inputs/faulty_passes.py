import tosa_passes


class Raises(tosa_passes.Pass):
    name = "raises"

    def run(self, op):
        raise KeyError("lost")


class BreaksTheIR(tosa_passes.Pass):
    name = "breaks-the-ir"

    def run(self, op):
        list(op.regions[0].blocks[0].operations[0].regions[0].blocks[0].operations)[-1].erase()
