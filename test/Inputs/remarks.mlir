module attributes {transform.with_named_sequence} {
  // expected-remark @below {{seen}}
  func.func private @f()
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.debug.emit_remark_at %f, "seen" : !transform.any_op
    transform.yield
  }
}
