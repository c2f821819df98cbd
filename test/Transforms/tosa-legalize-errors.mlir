// RUN: tosa-opt %s --split-input-file --tosa-legalize --verify-diagnostics

func.func @integer(%x: tensor<2xi64>) -> tensor<2xi64> {
  // expected-error @below {{this constant holds -3000000000, which does not fit i32}}
  %c = "tosa.const"() {values = dense<[1, -3000000000]> : tensor<2xi64>} : () -> tensor<2xi64>
  %0 = tosa.add %x, %c : (tensor<2xi64>, tensor<2xi64>) -> tensor<2xi64>
  return %0 : tensor<2xi64>
}

// -----

func.func @overflow(%x: tensor<2xf64>) -> tensor<2xf64> {
  // expected-error @below {{this constant holds 1e+100, which does not fit f32}}
  %c = "tosa.const"() {values = dense<[1.0, 1.0e100]> : tensor<2xf64>} : () -> tensor<2xf64>
  %0 = tosa.add %x, %c : (tensor<2xf64>, tensor<2xf64>) -> tensor<2xf64>
  return %0 : tensor<2xf64>
}

// -----

func.func @epsilon(%x: tensor<2xf64>) -> tensor<2xf64> {
  // expected-error @below {{this constant holds 1e-100, which does not fit f32}}
  %c = "tosa.const"() {values = dense<1.0e-100> : tensor<1xf64>} : () -> tensor<1xf64>
  %0 = tosa.add %x, %c : (tensor<2xf64>, tensor<1xf64>) -> tensor<2xf64>
  return %0 : tensor<2xf64>
}

// -----

func.func @no_data() -> tensor<2xf64> {
  // expected-error @below {{cannot make this constant f32: its data is missing}}
  %c = "tosa.const"() {values = dense_resource<absent> : tensor<2xf64>} : () -> tensor<2xf64>
  return %c : tensor<2xf64>
}

// -----

func.func @high_bits(%x: tensor<2xi64>) -> tensor<2xi64> {
  // expected-error @below {{cannot narrow 'tosa.logical_right_shift' to i32: its result depends on all 64 bits}}
  %0 = tosa.logical_right_shift %x, %x : (tensor<2xi64>, tensor<2xi64>) -> tensor<2xi64>
  return %0 : tensor<2xi64>
}

// -----

func.func @unsigned(%x: tensor<2xui32>) -> tensor<2xf32> {
  // expected-error @below {{cannot legalize 'tosa.cast' on unsigned integers}}
  %0 = tosa.cast %x : (tensor<2xui32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// The batch is offered as 1, and any other unknown size is left to the user.
// expected-error @below {{--tosa-infer-shapes=input-shapes=1x33x?x3,,7}}
func.func @hint(%x: tensor<?x33x?x3xi8>, %y: tensor<f32>, %z: tensor<7xf32>) -> tensor<?x33x?x3xi8> {
  return %x : tensor<?x33x?x3xi8>
}

// -----

// One error for each kind, however many ops are of it.
// expected-error @below {{has a size that is not known, which TOSA 1.0 does not allow (the first of 3 ops): give the arguments' sizes first, with --tosa-infer-shapes=input-shapes=}}
func.func @kinds(%x: tensor<?xf32>, %n: tensor<2x2xi32>, %y: tensor<2xf32>) -> (tensor<?xf32>, tensor<1x1xi32>, tensor<2xf32>) {
  %0 = tosa.exp %x : (tensor<?xf32>) -> tensor<?xf32>
  %1 = tosa.tanh %0 : (tensor<?xf32>) -> tensor<?xf32>
  // expected-error @below {{is not in TOSA 1.0 as reduce_product(i32) -> i32 (the first of 2 ops): change its types in the model}}
  %2 = tosa.reduce_product %n {axis = 0 : i32} : (tensor<2x2xi32>) -> tensor<1x2xi32>
  %3 = tosa.reduce_product %2 {axis = 1 : i32} : (tensor<1x2xi32>) -> tensor<1x1xi32>
  // expected-error @below {{'math.sqrt' is not an op of TOSA 1.0 (1 op)}}
  %4 = math.sqrt %y : tensor<2xf32>
  return %1, %3, %4 : tensor<?xf32>, tensor<1x1xi32>, tensor<2xf32>
}

// -----

func.func @recursive(%x: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error @below {{'func.call' cannot be inlined}}
  %0 = call @recursive(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
