// RUN: tosa-opt %s --allow-unregistered-dialect -o %t.before
// RUN: tosa-opt %s --allow-unregistered-dialect --tosa-optimize-layout -o %t.after
// RUN: diff %t.before %t.after

func.func @unknown_op(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %1 = "vendor.softmax"(%0) : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return %2 : tensor<2x2xf32>
}

!per_axis = tensor<2x2x!quant.uniform<i8:f32:0, {0.5, 0.25}>>
func.func @per_axis() -> !per_axis {
  %0 = "tosa.const"() {values = dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>} : () -> !per_axis
  %1 = tosa.transpose %0 {perms = array<i32: 1, 0>} : (!per_axis) -> !per_axis
  return %1 : !per_axis
}
