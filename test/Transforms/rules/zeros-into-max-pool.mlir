// RUN: tosa-opt %s --tosa-simplify=only=zeros-into-max-pool --explain-rules=zeros-into-max-pool --verify-diagnostics \
// RUN:   --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// max_pool(pad(relu(x), 0)) -> max_pool(relu(x)). A zero may change its sign.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.clamp %arg0
// CHECK-NEXT: tosa.max_pool2d {{.*}}pad = array<i64: 1, 0, 1, 0>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<1x3x3x1xf32>) -> tensor<1x2x2x1xf32> {
  %0 = tosa.clamp %arg0 {min_val = 0.0 : f32, max_val = 6.0 : f32} : (tensor<1x3x3x1xf32>) -> tensor<1x3x3x1xf32>
  %1 = tosa.const_shape {values = dense<[0, 0, 1, 0, 1, 0, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %2 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %3 = tosa.pad %0, %1, %2 : (tensor<1x3x3x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x4x4x1xf32>
  %4 = tosa.max_pool2d %3 {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x4x4x1xf32>) -> tensor<1x2x2x1xf32>
  return %4 : tensor<1x2x2x1xf32>
}
