// RUN: tosa-opt %s --tosa-simplify=only=chain-as-table --explain-rules=chain-as-table \
// RUN:   --verify-diagnostics --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// Elementwise ops on one int8 tensor and scalars become one TABLE, or nothing if they change no value.

// CHECK-LABEL: @scalars_int8(
// CHECK-NEXT: tosa.table {{.*}} -> tensor<3x2xi8>
// CHECK-NEXT: return
func.func @scalars_int8(%arg0: tensor<3x2xi8>) -> tensor<3x2xi8> {
  %0 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.const"() <{values = dense<-23> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = tosa.rescale %arg0, %0, %1, %2, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<3x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<3x2xi32>
  %5 = "tosa.const"() <{values = dense<80> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = tosa.rescale %arg0, %0, %1, %5, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<3x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<3x2xi32>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %8 = tosa.mul %4, %6, %7 : (tensor<3x2xi32>, tensor<3x2xi32>, tensor<1xi8>) -> tensor<3x2xi32>
  %9 = "tosa.const"() <{values = dense<1558289407> : tensor<1xi32>}> : () -> tensor<1xi32>
  %10 = "tosa.const"() <{values = dense<38> : tensor<1xi8>}> : () -> tensor<1xi8>
  %11 = "tosa.const"() <{values = dense<-27> : tensor<1xi8>}> : () -> tensor<1xi8>
  %12 = tosa.rescale %8, %9, %10, %3, %11 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<3x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<3x2xi8>
  %13 = tosa.const_shape  {values = dense<[1, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %14 = tosa.reshape %12, %13 : (tensor<3x2xi8>, !tosa.shape<2>) -> tensor<1x6xi8>
  %15 = "tosa.const"() <{values = dense<-33> : tensor<1x1xi8>}> : () -> tensor<1x1xi8>
  %16 = "tosa.const"() <{values = dense<1718094857> : tensor<1xi32>}> : () -> tensor<1xi32>
  %17 = "tosa.const"() <{values = dense<13> : tensor<1xi8>}> : () -> tensor<1xi8>
  %18 = tosa.rescale %15, %16, %17, %5, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<1x1xi32>
  %19 = "tosa.const"() <{values = dense<11> : tensor<1xi8>}> : () -> tensor<1xi8>
  %20 = "tosa.const"() <{values = dense<126> : tensor<1xi8>}> : () -> tensor<1xi8>
  %21 = tosa.rescale %14, %0, %19, %20, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x6xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<1x6xi32>
  %22 = tosa.sub %21, %18 : (tensor<1x6xi32>, tensor<1x1xi32>) -> tensor<1x6xi32>
  %23 = "tosa.const"() <{values = dense<1275499065> : tensor<1xi32>}> : () -> tensor<1xi32>
  %24 = "tosa.const"() <{values = dense<50> : tensor<1xi8>}> : () -> tensor<1xi8>
  %25 = "tosa.const"() <{values = dense<24> : tensor<1xi8>}> : () -> tensor<1xi8>
  %26 = tosa.rescale %22, %23, %24, %3, %25 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x6xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x6xi8>
  %27 = tosa.clamp %26 {max_val = 99 : i8, min_val = -90 : i8} : (tensor<1x6xi8>) -> tensor<1x6xi8>
  return %12 : tensor<3x2xi8>
}

// CHECK-LABEL: @per_channel(
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<2x3xi8>
// CHECK-NEXT: tosa.clamp {{.*}} -> tensor<2x3xi8>
// CHECK-NEXT: return
func.func @per_channel(%arg0: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %0 = "tosa.const"() <{values = dense<1073741824> : tensor<3xi32>}> : () -> tensor<3xi32>
  %1 = "tosa.const"() <{values = dense<[30, 31, 32]> : tensor<3xi8>}> : () -> tensor<3xi8>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = tosa.rescale %arg0, %0, %1, %2, %2 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi8>, tensor<3xi32>, tensor<3xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x3xi8>
  %4 = tosa.clamp %3 {max_val = 9 : i8, min_val = -9 : i8} : (tensor<2x3xi8>) -> tensor<2x3xi8>
  return %4 : tensor<2x3xi8>
}
