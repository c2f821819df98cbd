// RUN: tosa-opt %s --tosa-simplify=only=dilation-as-zeros --explain-rules=dilation-as-zeros \
// RUN:   --verify-diagnostics --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A convolution with a dilation above 2 takes a larger kernel, with zeros between the weights.

// CHECK-LABEL: @dilated_int8(
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x9x9x3xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x9x9x3xi8>
// CHECK-NEXT: return
func.func @dilated_int8(%arg0: tensor<1x9x12x6xi8>) -> tensor<1x9x9x3xi8> {
  %0 = "tosa.const"() <{values = dense<"0xFBBB732B2A9DA865D05B4980F90AF79B38C2D9EACCF456F73D6DB7C20EB0302B2D72EC6C7961CD905C6FD426AB5F59E848B8784B50298C4736B35BA2E6434685C07210A2D71980EBC0D221AB6A47266A953A63190B363909080E396750C860B8277278714CF99D4C523E1173"> : tensor<3x3x2x6xi8>}> : () -> tensor<3x3x2x6xi8>
  %1 = "tosa.const"() <{values = dense<[-291, -836, 932]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %2 = "tosa.const"() <{values = dense<-83> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<20> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = tosa.conv2d %arg0, %0, %1, %2, %3 {acc_type = i32, dilation = array<i64: 1, 5>, pad = array<i64: 1, 1, 0, 2>, stride = array<i64: 1, 1>} : (tensor<1x9x12x6xi8>, tensor<3x3x2x6xi8>, tensor<3xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x9x9x3xi32>
  %5 = "tosa.const"() <{values = dense<[2038130771, 1807710514, 1610745716]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %6 = "tosa.const"() <{values = dense<41> : tensor<3xi8>}> : () -> tensor<3xi8>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %8 = "tosa.const"() <{values = dense<-39> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = tosa.rescale %4, %5, %6, %7, %8 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x9x9x3xi32>, tensor<3xi32>, tensor<3xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x9x9x3xi8>
  return %9 : tensor<1x9x9x3xi8>
}

// CHECK-LABEL: @dilated_int16(
// CHECK-NEXT: tosa.depthwise_conv2d {{.*}} -> tensor<1x6x8x4xi48>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x6x8x4xi16>
// CHECK-NEXT: return
func.func @dilated_int16(%arg0: tensor<1x8x8x2xi16>) -> tensor<1x6x8x4xi16> {
  %0 = "tosa.const"() <{values = dense<[[[[-118, -104], [-43, -18]], [[31, -6], [-61, -88]]], [[[49, 60], [-120, -99]], [[-13, -28], [99, 4]]], [[[-21, -18], [42, 22]], [[-84, 60], [65, 116]]]]> : tensor<3x2x2x2xi8>}> : () -> tensor<3x2x2x2xi8>
  %1 = "tosa.const"() <{values = dense<[571, -432, -360, 296]> : tensor<4xi48>}> : () -> tensor<4xi48>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %3 = "tosa.const"() <{values = dense<21> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = tosa.depthwise_conv2d %arg0, %0, %1, %2, %3 {acc_type = i48, dilation = array<i64: 3, 2>, pad = array<i64: 3, 1, 0, 2>, stride = array<i64: 1, 1>} : (tensor<1x8x8x2xi16>, tensor<3x2x2x2xi8>, tensor<4xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x6x8x4xi48>
  %5 = "tosa.const"() <{values = dense<[27039, 27790, 30625, 21179]> : tensor<4xi16>}> : () -> tensor<4xi16>
  %6 = "tosa.const"() <{values = dense<24> : tensor<4xi8>}> : () -> tensor<4xi8>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %8 = tosa.rescale %4, %5, %6, %7, %2 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = false} : (tensor<1x6x8x4xi48>, tensor<4xi16>, tensor<4xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<1x6x8x4xi16>
  return %8 : tensor<1x6x8x4xi16>
}

// CHECK-LABEL: @large(
func.func @large(%arg0: tensor<1x12x12x1xi8>) -> tensor<1x2x2x1xi8> {
  %0 = "tosa.const"() <{values = dense<1> : tensor<1x3x3x1xi8>}> : () -> tensor<1x3x3x1xi8>
  %1 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = tosa.conv2d %arg0, %0, %1, %2, %2 {acc_type = i32, dilation = array<i64: 5, 5>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x12x12x1xi8>, tensor<1x3x3x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x1xi32>
  %4 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %5 = "tosa.const"() <{values = dense<33> : tensor<1xi8>}> : () -> tensor<1xi8>
  // expected-remark @below {{the kernel would be too large}}
  %6 = tosa.rescale %3, %4, %5, %1, %2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x2x1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x1xi8>
  return %6 : tensor<1x2x2x1xi8>
}

// CHECK-LABEL: @even_dilation_is_halved(
// CHECK-NEXT: tosa.conv2d {{.*}}dilation = array<i64: 1, 2>{{.*}} -> tensor<1x1x2x1xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x2x1xi8>
// CHECK-NEXT: return
func.func @even_dilation_is_halved(%arg0: tensor<1x1x6x1xi8>) -> tensor<1x1x2x1xi8> {
  %0 = "tosa.const"() <{values = dense<[[[[-7], [3]]]]> : tensor<1x1x2x1xi8>}> : () -> tensor<1x1x2x1xi8>
  %1 = "tosa.const"() <{values = dense<509> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = tosa.conv2d %arg0, %0, %1, %2, %2 {acc_type = i32, dilation = array<i64: 1, 4>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x6x1xi8>, tensor<1x1x2x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x2x1xi32>
  %4 = "tosa.const"() <{values = dense<2094294446> : tensor<1xi32>}> : () -> tensor<1xi32>
  %5 = "tosa.const"() <{values = dense<39> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %7 = tosa.rescale %3, %4, %5, %6, %2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x2x1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x2x1xi8>
  return %7 : tensor<1x1x2x1xi8>
}
