// RUN: tosa-opt %s --tosa-simplify=only=merge-groups --explain-rules=merge-groups \
// RUN:   --verify-diagnostics --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// The narrow groups of a grouped convolution become fewer, wider ones, with zeros between them.

// CHECK-LABEL: @grouped_int8(
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x3x2x4xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x3x2x4xi8>
// CHECK-NEXT: return
func.func @grouped_int8(%arg0: tensor<1x3x2x4xi8>) -> tensor<1x3x2x4xi8> {
  %0 = tosa.const_shape  {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape  {values = dense<[1, 3, 2, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.slice %arg0, %0, %1 : (tensor<1x3x2x4xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x3x2x2xi8>
  %3 = tosa.const_shape  {values = dense<[0, 0, 0, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %4 = tosa.slice %arg0, %3, %1 : (tensor<1x3x2x4xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x3x2x2xi8>
  %5 = "tosa.const"() <{values = dense<[[[[-43, 25], [80, 58], [126, -80]], [[97, -114], [14, -58], [-77, 40]], [[-50, 15], [-62, -90], [63, -18]]], [[[45, 43], [113, -20], [-72, 34]], [[111, 119], [94, 46], [-31, -28]], [[-118, -81], [-43, -40], [20, 2]]]]> : tensor<2x3x3x2xi8>}> : () -> tensor<2x3x3x2xi8>
  %6 = "tosa.const"() <{values = dense<[384, 781]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %7 = "tosa.const"() <{values = dense<80> : tensor<1xi8>}> : () -> tensor<1xi8>
  %8 = "tosa.const"() <{values = dense<-13> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = tosa.conv2d %2, %5, %6, %7, %8 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (tensor<1x3x2x2xi8>, tensor<2x3x3x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x2x2xi32>
  %10 = "tosa.const"() <{values = dense<[2015442223, 1906497266]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %11 = "tosa.const"() <{values = dense<41> : tensor<2xi8>}> : () -> tensor<2xi8>
  %12 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %13 = "tosa.const"() <{values = dense<-105> : tensor<1xi8>}> : () -> tensor<1xi8>
  %14 = tosa.rescale %9, %10, %11, %12, %13 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x3x2x2xi32>, tensor<2xi32>, tensor<2xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x3x2x2xi8>
  %15 = "tosa.const"() <{values = dense<[[[[122, -47], [104, 108], [-71, -8]], [[17, 49], [51, -101], [-6, -102]], [[117, -77], [-14, 98], [5, 46]]], [[[-1, 89], [24, 36], [-12, -24]], [[23, 4], [72, 23], [-8, 92]], [[-74, -16], [-4, 100], [-16, 29]]]]> : tensor<2x3x3x2xi8>}> : () -> tensor<2x3x3x2xi8>
  %16 = "tosa.const"() <{values = dense<[-847, 658]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %17 = tosa.conv2d %4, %15, %16, %7, %8 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (tensor<1x3x2x2xi8>, tensor<2x3x3x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x2x2xi32>
  %18 = "tosa.const"() <{values = dense<[1550869968, 1608525440]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %19 = tosa.rescale %17, %18, %11, %12, %13 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x3x2x2xi32>, tensor<2xi32>, tensor<2xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x3x2x2xi8>
  %20 = tosa.concat %14, %19 {axis = 3 : i32} : (tensor<1x3x2x2xi8>, tensor<1x3x2x2xi8>) -> tensor<1x3x2x4xi8>
  return %20 : tensor<1x3x2x4xi8>
}

// CHECK-LABEL: @grouped_int16(
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x2x2x4xi48>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x2x2x4xi16>
// CHECK-NEXT: return
func.func @grouped_int16(%arg0: tensor<1x2x2x16xi16>) -> tensor<1x2x2x4xi16> {
  %0 = tosa.const_shape  {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape  {values = dense<[1, 2, 2, 8]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.slice %arg0, %0, %1 : (tensor<1x2x2x16xi16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x2x2x8xi16>
  %3 = tosa.const_shape  {values = dense<[0, 0, 0, 8]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %4 = tosa.slice %arg0, %3, %1 : (tensor<1x2x2x16xi16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x2x2x8xi16>
  %5 = "tosa.const"() <{values = dense<"0xC5CE8A9384AC502669001B783A210B0F6FC7502B80E45B0D88433A58AC965C850A94CCFBECE787819F822B0625C11D43E2F57F4E7BE12F7326573034E360A214385806E0CFECFC3863926F08DB2C12C1D2381801D642E4D463C3BA361F8C95E055E649D1BD4A60948E2BD612A65CF3654B34BB448D11E77FB272971F1466CC662C63B342718CDD229B0221436DE8F0F9"> : tensor<2x3x3x8xi8>}> : () -> tensor<2x3x3x8xi8>
  %6 = "tosa.const"() <{values = dense<[908, -608]> : tensor<2xi48>}> : () -> tensor<2xi48>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %8 = "tosa.const"() <{values = dense<2> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = tosa.conv2d %2, %5, %6, %7, %8 {acc_type = i48, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (tensor<1x2x2x8xi16>, tensor<2x3x3x8xi8>, tensor<2xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x2x2x2xi48>
  %10 = "tosa.const"() <{values = dense<[24574, 17200]> : tensor<2xi16>}> : () -> tensor<2xi16>
  %11 = "tosa.const"() <{values = dense<26> : tensor<2xi8>}> : () -> tensor<2xi8>
  %12 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %13 = tosa.rescale %9, %10, %11, %12, %7 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = false} : (tensor<1x2x2x2xi48>, tensor<2xi16>, tensor<2xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<1x2x2x2xi16>
  %14 = "tosa.const"() <{values = dense<"0xEC721ED97E1A7284F55541E8FFEB07BA4993EAC83C3F366C6EAF9DA13A786D2B775F839E5D957B5375DCA60478DE63E252BAFAD3BB644DA36C78C4ED0928F1A66E318A503BAE1D00876D38CF849742A603666DC490FE571F9126D8B9EE5F77A40F42C2C5BDB563B7B9A09F47C94D165B0D434F8F0FF4C9F3E9FD515320357523DE950DBB18865971A551E88A68708B17"> : tensor<2x3x3x8xi8>}> : () -> tensor<2x3x3x8xi8>
  %15 = "tosa.const"() <{values = dense<[644, 579]> : tensor<2xi48>}> : () -> tensor<2xi48>
  %16 = tosa.conv2d %4, %14, %15, %7, %8 {acc_type = i48, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (tensor<1x2x2x8xi16>, tensor<2x3x3x8xi8>, tensor<2xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x2x2x2xi48>
  %17 = "tosa.const"() <{values = dense<[23189, 30472]> : tensor<2xi16>}> : () -> tensor<2xi16>
  %18 = tosa.rescale %16, %17, %11, %12, %7 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = false} : (tensor<1x2x2x2xi48>, tensor<2xi16>, tensor<2xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<1x2x2x2xi16>
  %19 = tosa.concat %13, %18 {axis = 3 : i32} : (tensor<1x2x2x2xi16>, tensor<1x2x2x2xi16>) -> tensor<1x2x2x4xi16>
  return %19 : tensor<1x2x2x4xi16>
}

// CHECK-LABEL: @other_zero_point(
func.func @other_zero_point(%arg0: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = tosa.const_shape  {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape  {values = dense<[1, 2, 2, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.slice %arg0, %0, %1 : (tensor<1x2x2x4xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x2x2x2xi8>
  %3 = tosa.const_shape  {values = dense<[0, 0, 0, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %4 = tosa.slice %arg0, %3, %1 : (tensor<1x2x2x4xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x2x2x2xi8>
  %5 = "tosa.const"() <{values = dense<1> : tensor<2x1x1x2xi8>}> : () -> tensor<2x1x1x2xi8>
  %6 = "tosa.const"() <{values = dense<0> : tensor<2xi32>}> : () -> tensor<2xi32>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %8 = tosa.conv2d %2, %5, %6, %7, %7 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xi8>, tensor<2x1x1x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x2xi32>
  %9 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %10 = "tosa.const"() <{values = dense<33> : tensor<1xi8>}> : () -> tensor<1xi8>
  %11 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %12 = tosa.rescale %8, %9, %10, %11, %7 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x2x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x2xi8>
  %13 = tosa.conv2d %4, %5, %6, %7, %7 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xi8>, tensor<2x1x1x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x2xi32>
  %14 = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %15 = tosa.rescale %13, %9, %10, %11, %14 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x2x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x2xi8>
  // expected-remark @below {{the groups differ in more than their weights}}
  %16 = tosa.concat %12, %15 {axis = 3 : i32} : (tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>) -> tensor<1x2x2x4xi8>
  return %16 : tensor<1x2x2x4xi8>
}

// CHECK-LABEL: @other_rows(
func.func @other_rows(%arg0: tensor<1x3x2x6xi8>) -> tensor<1x2x2x2xi8> {
  %0 = tosa.const_shape  {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape  {values = dense<[1, 2, 2, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.slice %arg0, %0, %1 : (tensor<1x3x2x6xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x2x2x2xi8>
  %3 = "tosa.const"() <{values = dense<[[[[-7, 3]]]]> : tensor<1x1x1x2xi8>}> : () -> tensor<1x1x1x2xi8>
  %4 = "tosa.const"() <{values = dense<509> : tensor<1xi32>}> : () -> tensor<1xi32>
  %5 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = tosa.conv2d %2, %3, %4, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xi8>, tensor<1x1x1x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x1xi32>
  %7 = "tosa.const"() <{values = dense<2094294446> : tensor<1xi32>}> : () -> tensor<1xi32>
  %8 = "tosa.const"() <{values = dense<39> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %10 = tosa.rescale %6, %7, %8, %9, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x2x1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x1xi8>
  %11 = tosa.const_shape  {values = dense<[0, 1, 0, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %12 = tosa.slice %arg0, %11, %1 : (tensor<1x3x2x6xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x2x2x2xi8>
  %13 = "tosa.const"() <{values = dense<[[[[-120, -92]]]]> : tensor<1x1x1x2xi8>}> : () -> tensor<1x1x1x2xi8>
  %14 = "tosa.const"() <{values = dense<645> : tensor<1xi32>}> : () -> tensor<1xi32>
  %15 = tosa.conv2d %12, %13, %14, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xi8>, tensor<1x1x1x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x1xi32>
  %16 = "tosa.const"() <{values = dense<2092346411> : tensor<1xi32>}> : () -> tensor<1xi32>
  %17 = tosa.rescale %15, %16, %8, %9, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x2x1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x1xi8>
  // expected-remark @below {{the groups read different pixels}}
  %18 = tosa.concat %10, %17 {axis = 3 : i32} : (tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>) -> tensor<1x2x2x2xi8>
  return %18 : tensor<1x2x2x2xi8>
}

// CHECK-LABEL: @gap_between_channels(
func.func @gap_between_channels(%arg0: tensor<1x3x2x6xi8>) -> tensor<1x2x2x2xi8> {
  %0 = tosa.const_shape  {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape  {values = dense<[1, 2, 2, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.slice %arg0, %0, %1 : (tensor<1x3x2x6xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x2x2x2xi8>
  %3 = "tosa.const"() <{values = dense<[[[[-7, 3]]]]> : tensor<1x1x1x2xi8>}> : () -> tensor<1x1x1x2xi8>
  %4 = "tosa.const"() <{values = dense<509> : tensor<1xi32>}> : () -> tensor<1xi32>
  %5 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = tosa.conv2d %2, %3, %4, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xi8>, tensor<1x1x1x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x1xi32>
  %7 = "tosa.const"() <{values = dense<2094294446> : tensor<1xi32>}> : () -> tensor<1xi32>
  %8 = "tosa.const"() <{values = dense<39> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %10 = tosa.rescale %6, %7, %8, %9, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x2x1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x1xi8>
  %11 = tosa.const_shape  {values = dense<[0, 0, 0, 3]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %12 = tosa.slice %arg0, %11, %1 : (tensor<1x3x2x6xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x2x2x2xi8>
  %13 = "tosa.const"() <{values = dense<[[[[-120, -92]]]]> : tensor<1x1x1x2xi8>}> : () -> tensor<1x1x1x2xi8>
  %14 = "tosa.const"() <{values = dense<645> : tensor<1xi32>}> : () -> tensor<1xi32>
  %15 = tosa.conv2d %12, %13, %14, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xi8>, tensor<1x1x1x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x1xi32>
  %16 = "tosa.const"() <{values = dense<2092346411> : tensor<1xi32>}> : () -> tensor<1xi32>
  %17 = tosa.rescale %15, %16, %8, %9, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x2x1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x1xi8>
  // expected-remark @below {{the groups' channels do not follow each other}}
  %18 = tosa.concat %10, %17 {axis = 3 : i32} : (tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>) -> tensor<1x2x2x2xi8>
  return %18 : tensor<1x2x2x2xi8>
}

// CHECK-LABEL: @other_tensors(
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x2x2x2xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x2x2x1xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x2x2x1xi8>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x2x2x2xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x2x2x1xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x2x2x1xi8>
// CHECK-NEXT: tosa.concat {{.*}} -> tensor<1x2x2x2xi8>
// CHECK-NEXT: return
func.func @other_tensors(%arg0: tensor<1x3x2x6xi8>, %arg1: tensor<1x3x2x6xi8>, %arg2: tensor<1x3x2x6xi8>) -> tensor<1x2x2x2xi8> {
  %0 = tosa.const_shape  {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape  {values = dense<[1, 2, 2, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.slice %arg1, %0, %1 : (tensor<1x3x2x6xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x2x2x2xi8>
  %3 = "tosa.const"() <{values = dense<[[[[-7, 3]]]]> : tensor<1x1x1x2xi8>}> : () -> tensor<1x1x1x2xi8>
  %4 = "tosa.const"() <{values = dense<509> : tensor<1xi32>}> : () -> tensor<1xi32>
  %5 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = tosa.conv2d %2, %3, %4, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xi8>, tensor<1x1x1x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x1xi32>
  %7 = "tosa.const"() <{values = dense<2094294446> : tensor<1xi32>}> : () -> tensor<1xi32>
  %8 = "tosa.const"() <{values = dense<39> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %10 = tosa.rescale %6, %7, %8, %9, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x2x1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x1xi8>
  %11 = tosa.const_shape  {values = dense<[0, 0, 0, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %12 = tosa.slice %arg2, %11, %1 : (tensor<1x3x2x6xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x2x2x2xi8>
  %13 = "tosa.const"() <{values = dense<[[[[-120, -92]]]]> : tensor<1x1x1x2xi8>}> : () -> tensor<1x1x1x2xi8>
  %14 = "tosa.const"() <{values = dense<645> : tensor<1xi32>}> : () -> tensor<1xi32>
  %15 = tosa.conv2d %12, %13, %14, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xi8>, tensor<1x1x1x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x1xi32>
  %16 = "tosa.const"() <{values = dense<2092346411> : tensor<1xi32>}> : () -> tensor<1xi32>
  %17 = tosa.rescale %15, %16, %8, %9, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x2x1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x1xi8>
  %18 = tosa.concat %10, %17 {axis = 3 : i32} : (tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>) -> tensor<1x2x2x2xi8>
  return %18 : tensor<1x2x2x2xi8>
}

// CHECK-LABEL: @joined_by_rows(
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x2x2x2xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x2x2x1xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x2x2x1xi8>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x2x2x2xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x2x2x1xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x2x2x1xi8>
// CHECK-NEXT: tosa.concat {{.*}} -> tensor<1x4x2x1xi8>
// CHECK-NEXT: return
func.func @joined_by_rows(%arg0: tensor<1x3x2x6xi8>) -> tensor<1x4x2x1xi8> {
  %0 = tosa.const_shape  {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape  {values = dense<[1, 2, 2, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.slice %arg0, %0, %1 : (tensor<1x3x2x6xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x2x2x2xi8>
  %3 = "tosa.const"() <{values = dense<[[[[-7, 3]]]]> : tensor<1x1x1x2xi8>}> : () -> tensor<1x1x1x2xi8>
  %4 = "tosa.const"() <{values = dense<509> : tensor<1xi32>}> : () -> tensor<1xi32>
  %5 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = tosa.conv2d %2, %3, %4, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xi8>, tensor<1x1x1x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x1xi32>
  %7 = "tosa.const"() <{values = dense<2094294446> : tensor<1xi32>}> : () -> tensor<1xi32>
  %8 = "tosa.const"() <{values = dense<39> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %10 = tosa.rescale %6, %7, %8, %9, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x2x1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x1xi8>
  %11 = tosa.const_shape  {values = dense<[0, 0, 0, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %12 = tosa.slice %arg0, %11, %1 : (tensor<1x3x2x6xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x2x2x2xi8>
  %13 = "tosa.const"() <{values = dense<[[[[-120, -92]]]]> : tensor<1x1x1x2xi8>}> : () -> tensor<1x1x1x2xi8>
  %14 = "tosa.const"() <{values = dense<645> : tensor<1xi32>}> : () -> tensor<1xi32>
  %15 = tosa.conv2d %12, %13, %14, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xi8>, tensor<1x1x1x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x1xi32>
  %16 = "tosa.const"() <{values = dense<2092346411> : tensor<1xi32>}> : () -> tensor<1xi32>
  %17 = tosa.rescale %15, %16, %8, %9, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x2x1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x1xi8>
  %18 = tosa.concat %10, %17 {axis = 1 : i32} : (tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>) -> tensor<1x4x2x1xi8>
  return %18 : tensor<1x4x2x1xi8>
}
