// RUN: tosa-opt %s --tosa-simplify=only=transpose-as-convolutions --explain-rules=transpose-as-convolutions \
// RUN:   --verify-diagnostics --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A transpose that moves only short dimensions becomes convolutions whose weights are 0 and 1.

// CHECK-LABEL: @thin_int8(
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x2x68x4xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x68x8xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x68x8xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x16x17x2xi8>
// CHECK-NEXT: return
func.func @thin_int8(%arg0: tensor<1x2x16x17xi8>) -> tensor<1x16x17x2xi8> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 0, 2, 3, 1>} : (tensor<1x2x16x17xi8>) -> tensor<1x16x17x2xi8>
  return %0 : tensor<1x16x17x2xi8>
}

// CHECK-LABEL: @thin_int16(
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x1x512x20xi16>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x512x20xi48>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x512x20xi16>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<512x5x4xi16>
// CHECK-NEXT: return
func.func @thin_int16(%arg0: tensor<512x4x5xi16>) -> tensor<512x5x4xi16> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 0, 2, 1>} : (tensor<512x4x5xi16>) -> tensor<512x5x4xi16>
  return %0 : tensor<512x5x4xi16>
}

// CHECK-LABEL: @square(
func.func @square(%arg0: tensor<600x601xi8>) -> tensor<601x600xi8> {
  // expected-remark @below {{it moves long dimensions past each other}}
  %0 = tosa.transpose %arg0 {perms = array<i32: 1, 0>} : (tensor<600x601xi8>) -> tensor<601x600xi8>
  return %0 : tensor<601x600xi8>
}

// The rows are gathered by a copy, so the convolution needs no stride.
// CHECK-LABEL: @rows_beyond_the_stride(
// CHECK-NEXT: tosa.transpose {{.*}} -> tensor<4x5x16xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x4x20x4xi8>
// CHECK-NEXT: tosa.conv2d {{.*}}stride = array<i64: 1, 1>{{.*}} -> tensor<1x1x20x16xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x20x16xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<5x16x4xi8>
// CHECK-NEXT: return
func.func @rows_beyond_the_stride(%arg0: tensor<5x4x16xi8>) -> tensor<5x16x4xi8> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 0, 2, 1>} : (tensor<5x4x16xi8>) -> tensor<5x16x4xi8>
  return %0 : tensor<5x16x4xi8>
}
