// RUN: tosa-opt %s --tosa-quantize --split-input-file --verify-diagnostics | grep -v tosa.const | FileCheck %s
// RUN: not tosa-opt %s --tosa-quantize=compress 2>&1 | FileCheck %s --check-prefix=BOUND
// RUN: not tosa-opt %s --tosa-quantize=min-sqnr=30 2>&1 | FileCheck %s --check-prefix=SAMPLES

// BOUND: option 'compress' of 'tosa-quantize' needs min-sqnr
// SAMPLES: option 'min-sqnr' of 'tosa-quantize' needs samples

// CHECK-LABEL: @pairs(%arg0: tensor<4xi8> {tosa_opt.scale = 2.500000e-01 : f64, tosa_opt.zero_point = 0 : i64})
// CHECK-SAME: -> (tensor<4xi8> {tosa_opt.scale = 2.500000e-01 : f64, tosa_opt.zero_point = 0 : i64})
// CHECK-NEXT: tosa.reverse %arg0 {{.*}} -> tensor<4xi8>
// CHECK-NEXT: return
func.func @pairs(%x: tensor<4xf32>) -> tensor<4xf32> {
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %four = "tosa.const"() <{values = dense<4.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %quarter = "tosa.const"() <{values = dense<0.25> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.mul %x, %four, %shift : (tensor<4xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<4xf32>
  %1 = tosa.cast %0 : (tensor<4xf32>) -> tensor<4xi8>
  %2 = tosa.cast %1 : (tensor<4xi8>) -> tensor<4xf32>
  %3 = tosa.mul %2, %quarter, %shift : (tensor<4xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<4xf32>
  %4 = tosa.reverse %3 {axis = 0 : i32} : (tensor<4xf32>) -> tensor<4xf32>
  return %4 : tensor<4xf32>
}

// -----

// expected-error @below {{the model states no scales, so quantising needs samples}}
func.func @no_pairs(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.tanh %x : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @dynamic(%x: tensor<?xf32>) -> tensor<?xf32> {
  // expected-error @below {{quantising needs all sizes}}
  %0 = tosa.tanh %x : (tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{a function with 'func.call' cannot be quantised: --tosa-legalize inlines it}}
  %0 = call @other(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func private @other(%x: tensor<4xf32>) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}
