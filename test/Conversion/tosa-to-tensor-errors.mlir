// RUN: tosa-opt %s --split-input-file --verify-diagnostics --tosa-to-tensor

func.func @no_rank(%a: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @+1 {{no operand or result has a known rank}}
  %0 = tosa.concat %a, %a {axis = 0 : i32} : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}
