// RUN: tosa-opt %s --tosa-simplify=only=slice-first --explain-rules=slice-first \
// RUN:   --verify-diagnostics --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// The ops before a slice compute only what it keeps, as for a transformer's class token.

// CHECK-LABEL: @class_token_int8(
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x1x4xi8>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x4xi32>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x1x3xi8>
// CHECK-NEXT: tosa.table {{.*}} -> tensor<1x1x3xi8>
// CHECK-NEXT: tosa.matmul {{.*}} -> tensor<1x1x4xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x4xi8>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x4xi32>
// CHECK-NEXT: tosa.sub {{.*}} -> tensor<1x1x4xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x4xi8>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x4xi32>
// CHECK-NEXT: tosa.reduce_max {{.*}} -> tensor<1x1x1xi8>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x1xi32>
// CHECK-NEXT: tosa.add {{.*}} -> tensor<1x1x4xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x4xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x1x1x4xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x1x3xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x1x3xi8>
// CHECK-NEXT: tosa.transpose {{.*}} -> tensor<1x1x1x3xi8>
// CHECK-NEXT: return
func.func @class_token_int8(%arg0: tensor<1x3x4xi8>, %arg1: tensor<1x3x3xi8>) -> tensor<1x1x1x3xi8> {
  %0 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = tosa.matmul %arg1, %arg0, %0, %0 : (tensor<1x3x3xi8>, tensor<1x3x4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x4xi32>
  %2 = "tosa.const"() <{values = dense<1629684791> : tensor<1xi32>}> : () -> tensor<1xi32>
  %3 = "tosa.const"() <{values = dense<38> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %5 = "tosa.const"() <{values = dense<-11> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = tosa.rescale %1, %2, %3, %4, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x3x4xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x3x4xi8>
  %7 = "tosa.const"() <{values = dense<2089651451> : tensor<1xi32>}> : () -> tensor<1xi32>
  %8 = "tosa.const"() <{values = dense<13> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = "tosa.const"() <{values = dense<-34> : tensor<1xi8>}> : () -> tensor<1xi8>
  %10 = tosa.rescale %6, %7, %8, %9, %4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x3x4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<1x3x4xi32>
  %11 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %12 = "tosa.const"() <{values = dense<11> : tensor<1xi8>}> : () -> tensor<1xi8>
  %13 = "tosa.const"() <{values = dense<-33> : tensor<1xi8>}> : () -> tensor<1xi8>
  %14 = tosa.rescale %arg0, %11, %12, %13, %4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x3x4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<1x3x4xi32>
  %15 = tosa.sub %14, %10 : (tensor<1x3x4xi32>, tensor<1x3x4xi32>) -> tensor<1x3x4xi32>
  %16 = "tosa.const"() <{values = dense<1556834395> : tensor<1xi32>}> : () -> tensor<1xi32>
  %17 = "tosa.const"() <{values = dense<50> : tensor<1xi8>}> : () -> tensor<1xi8>
  %18 = "tosa.const"() <{values = dense<31> : tensor<1xi8>}> : () -> tensor<1xi8>
  %19 = tosa.rescale %15, %16, %17, %4, %18 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x3x4xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x3x4xi8>
  %20 = tosa.reduce_max %19 {axis = 2 : i32} : (tensor<1x3x4xi8>) -> tensor<1x3x1xi8>
  %21 = "tosa.const"() <{values = dense<1274051956> : tensor<1xi32>}> : () -> tensor<1xi32>
  %22 = "tosa.const"() <{values = dense<33> : tensor<1xi8>}> : () -> tensor<1xi8>
  %23 = tosa.rescale %20, %21, %8, %22, %4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x3x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<1x3x1xi32>
  %24 = "tosa.const"() <{values = dense<44> : tensor<1xi8>}> : () -> tensor<1xi8>
  %25 = tosa.rescale %19, %11, %12, %24, %4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x3x4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<1x3x4xi32>
  %26 = tosa.add %25, %23 : (tensor<1x3x4xi32>, tensor<1x3x1xi32>) -> tensor<1x3x4xi32>
  %27 = "tosa.const"() <{values = dense<1885167538> : tensor<1xi32>}> : () -> tensor<1xi32>
  %28 = tosa.rescale %26, %27, %17, %4, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x3x4xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x3x4xi8>
  %29 = tosa.const_shape  {values = dense<[1, 1, 3, 4]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %30 = tosa.reshape %28, %29 : (tensor<1x3x4xi8>, !tosa.shape<4>) -> tensor<1x1x3x4xi8>
  %31 = "tosa.const"() <{values = dense<[[[[-97, 30, -115, 98]]], [[[89, 88, -126, 120]]], [[[122, 21, 83, 68]]]]> : tensor<3x1x1x4xi8>}> : () -> tensor<3x1x1x4xi8>
  %32 = "tosa.const"() <{values = dense<[569, -693, -903]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %33 = "tosa.const"() <{values = dense<46> : tensor<1xi8>}> : () -> tensor<1xi8>
  %34 = tosa.conv2d %30, %31, %32, %24, %33 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x3x4xi8>, tensor<3x1x1x4xi8>, tensor<3xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x3x3xi32>
  %35 = "tosa.const"() <{values = dense<[1358492205, 1296478040, 1662512675]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %36 = "tosa.const"() <{values = dense<40> : tensor<3xi8>}> : () -> tensor<3xi8>
  %37 = "tosa.const"() <{values = dense<-13> : tensor<1xi8>}> : () -> tensor<1xi8>
  %38 = tosa.rescale %34, %35, %36, %4, %37 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x3x3xi32>, tensor<3xi32>, tensor<3xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x3x3xi8>
  %39 = tosa.transpose %38 {perms = array<i32: 0, 2, 1, 3>} : (tensor<1x1x3x3xi8>) -> tensor<1x3x1x3xi8>
  %40 = tosa.const_shape  {values = dense<[0, 1, 0, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %41 = tosa.const_shape  {values = dense<[1, 1, 1, 3]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %42 = tosa.slice %39, %40, %41 : (tensor<1x3x1x3xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x1x3xi8>
  return %42 : tensor<1x1x1x3xi8>
}
