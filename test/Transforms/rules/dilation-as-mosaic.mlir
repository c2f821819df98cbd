// RUN: tosa-opt %s --tosa-simplify=only=dilation-as-mosaic --explain-rules=dilation-as-mosaic \
// RUN:   --verify-diagnostics --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A convolution with a dilation above 2 runs undilated, on the grids of pixels that it reads together.

// CHECK-LABEL: @dilated_int8(
// CHECK-NEXT: tosa.pad {{.*}} -> tensor<1x11x15x6xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<33x5x6xi8>
// CHECK-NEXT: tosa.transpose {{.*}} -> tensor<5x33x6xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x55x3x6xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x55x2x3xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x55x2x3xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<5x22x3xi8>
// CHECK-NEXT: tosa.transpose {{.*}} -> tensor<22x5x3xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x11x10x3xi8>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x9x9x3xi8>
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
// CHECK-NEXT: tosa.pad {{.*}} -> tensor<2x12x15x3xi16>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<72x5x3xi16>
// CHECK-NEXT: tosa.transpose {{.*}} -> tensor<5x72x3xi16>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x120x3x3xi16>
// CHECK-NEXT: tosa.depthwise_conv2d {{.*}} -> tensor<1x120x2x6xi48>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x120x2x6xi16>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<5x48x6xi16>
// CHECK-NEXT: tosa.transpose {{.*}} -> tensor<48x5x6xi16>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<2x12x10x6xi16>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<2x10x7x6xi16>
// CHECK-NEXT: return
func.func @dilated_int16(%arg0: tensor<2x10x10x3xi16>) -> tensor<2x10x7x6xi16> {
  %0 = "tosa.const"() <{values = dense<[[[[-12, 27], [-56, -32], [32, 77]], [[20, -84], [45, 95], [-72, 11]]], [[[-42, 102], [-113, -6], [101, -18]], [[-93, 73], [118, 123], [110, -34]]], [[[59, 120], [18, 109], [22, -83]], [[-10, 27], [-51, 52], [-24, 113]]]]> : tensor<3x2x3x2xi8>}> : () -> tensor<3x2x3x2xi8>
  %1 = "tosa.const"() <{values = dense<[-584, 330, -819, -733, 42, -5]> : tensor<6xi48>}> : () -> tensor<6xi48>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %3 = "tosa.const"() <{values = dense<-108> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = tosa.depthwise_conv2d %arg0, %0, %1, %2, %3 {acc_type = i48, dilation = array<i64: 1, 5>, pad = array<i64: 1, 1, 0, 2>, stride = array<i64: 1, 1>} : (tensor<2x10x10x3xi16>, tensor<3x2x3x2xi8>, tensor<6xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<2x10x7x6xi48>
  %5 = "tosa.const"() <{values = dense<[24550, 24471, 30401, 24579, 22349, 32089]> : tensor<6xi16>}> : () -> tensor<6xi16>
  %6 = "tosa.const"() <{values = dense<24> : tensor<6xi8>}> : () -> tensor<6xi8>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %8 = tosa.rescale %4, %5, %6, %7, %2 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = false} : (tensor<2x10x7x6xi48>, tensor<6xi16>, tensor<6xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<2x10x7x6xi16>
  return %8 : tensor<2x10x7x6xi16>
}

// CHECK-LABEL: @strided(
func.func @strided(%arg0: tensor<1x6x6x1xi8>) -> tensor<1x2x2x1xi8> {
  %0 = "tosa.const"() <{values = dense<1> : tensor<1x2x2x1xi8>}> : () -> tensor<1x2x2x1xi8>
  %1 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = tosa.conv2d %arg0, %0, %1, %2, %2 {acc_type = i32, dilation = array<i64: 3, 3>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x6x6x1xi8>, tensor<1x2x2x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x1xi32>
  %4 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %5 = "tosa.const"() <{values = dense<33> : tensor<1xi8>}> : () -> tensor<1xi8>
  // expected-remark @below {{it is strided}}
  %6 = tosa.rescale %3, %4, %5, %1, %2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x2x1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x1xi8>
  return %6 : tensor<1x2x2x1xi8>
}

// CHECK-LABEL: @strided_columns(
func.func @strided_columns(%arg0: tensor<1x5x3x1xi8>) -> tensor<1x2x2x1xi8> {
  %0 = "tosa.const"() <{values = dense<[[[[-7]], [[3]]]]> : tensor<1x2x1x1xi8>}> : () -> tensor<1x2x1x1xi8>
  %1 = "tosa.const"() <{values = dense<509> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = tosa.conv2d %arg0, %0, %1, %2, %2 {acc_type = i32, dilation = array<i64: 3, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 2>} : (tensor<1x5x3x1xi8>, tensor<1x2x1x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x1xi32>
  %4 = "tosa.const"() <{values = dense<2094294446> : tensor<1xi32>}> : () -> tensor<1xi32>
  %5 = "tosa.const"() <{values = dense<39> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  // expected-remark @below {{it is strided}}
  %7 = tosa.rescale %3, %4, %5, %6, %2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x2x1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x1xi8>
  return %7 : tensor<1x2x2x1xi8>
}
