// RUN: tosa-opt %s --tosa-simplify=only=bilinear-as-convolution --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A bilinear resize by a simple ratio repeats each pixel, and blurs that by a depthwise convolution.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.resize {{.*}} -> tensor<1x6x6x2xi8>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x6x1x2xi8>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x6x1x2xi8>
// CHECK-NEXT: tosa.concat {{.*}} -> tensor<1x6x8x2xi8>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x1x8x2xi8>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x1x8x2xi8>
// CHECK-NEXT: tosa.concat {{.*}} -> tensor<1x8x8x2xi8>
// CHECK-NEXT: tosa.depthwise_conv2d {{.*}} -> tensor<1x6x6x2xi32>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<1x3x3x2xi8>) -> tensor<1x6x6x2xi32> {
  %0 = tosa.const_shape  {values = dense<[4, 2, 4, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape  {values = dense<-1> : tensor<2xindex>} : () -> !tosa.shape<2>
  %2 = tosa.const_shape  {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
  %3 = tosa.resize %arg0, %0, %1, %2 {mode = BILINEAR} : (tensor<1x3x3x2xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x6x6x2xi32>
  return %3 : tensor<1x6x6x2xi32>
}
