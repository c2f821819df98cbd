// RUN: tosa-opt --split-input-file --verify-diagnostics --tosa-infer-shapes %s

func.func @declared_otherwise(%x: tensor<2xf32>) {
  %0 = tosa.abs %x : (tensor<2xf32>) -> tensor<?xf32>
  // expected-error@+1 {{exp: contradiction: the result is declared as 3, but must be 2}}
  %1 = tosa.exp %0 : (tensor<?xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @product(%x: tensor<1x2x3xf32>, %zero: tensor<1xf32>) {
  // expected-error@+1 {{matmul: the columns of a and the rows of b must agree, but are 3 and 2}}
  %0 = tosa.matmul %x, %x, %zero, %zero : (tensor<1x2x3xf32>, tensor<1x2x3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x3xf32>
  return
}

// -----

// With a static input, this reshape would end MLIR's verifier with a division by zero.
func.func @zero_beside_minus_one(%x: tensor<6xf32>) {
  %0 = tosa.abs %x : (tensor<6xf32>) -> tensor<?xf32>
  %shape = "tosa.const_shape"() {values = dense<[0, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-error@+1 {{reshape: sizes must be positive or -1}}
  %1 = tosa.reshape %0, %shape : (tensor<?xf32>, !tosa.shape<2>) -> tensor<?x?xf32>
  return
}

// -----

func.func @slice_past_the_end(%x: tensor<3xf32>) {
  %0 = tosa.abs %x : (tensor<3xf32>) -> tensor<?xf32>
  %two = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  // expected-error@+1 {{slice: start 2 and size 2 must lie within dimension 0 of 3}}
  %1 = tosa.slice %0, %two, %two : (tensor<?xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<2xf32>
  return
}

// -----

func.func @too_large(%x: tensor<4xf32>) {
  %many = tosa.const_shape {values = dense<4611686018427387904> : tensor<1xindex>} : () -> !tosa.shape<1>
  // expected-error@+1 {{too many elements}}
  %0 = tosa.tile %x, %many : (tensor<4xf32>, !tosa.shape<1>) -> tensor<?xf32>
  return
}

// -----

func.func @branch(%c: tensor<i1>, %x: tensor<2xf32>, %y: tensor<3xf32>) {
  %0 = tosa.abs %x : (tensor<2xf32>) -> tensor<?xf32>
  %1 = tosa.cond_if %c : tensor<i1> -> tensor<3xf32> {
    // expected-error@+1 {{result 0 is declared as 3, but a branch gives 2}}
    tosa.yield %0 : tensor<?xf32>
  } else {
    tosa.yield %y : tensor<3xf32>
  }
  return
}

// -----

func.func @inside_a_loop(%c: tensor<i1>, %x: tensor<2xf32>, %y: tensor<3xf32>) {
  %0 = tosa.while_loop (%a = %x) : (tensor<2xf32>) -> tensor<?xf32> {
    tosa.yield %c : tensor<i1>
  } do {
  ^bb0(%a: tensor<?xf32>):
    // expected-error@+1 {{add: sizes must be equal or 1, but 2 and 3 differ}}
    %1 = tosa.add %a, %y : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
    tosa.yield %a : tensor<?xf32>
  }
  return
}

// -----

// No error: the slice is out of bounds only in the first turn, which may take the other branch.
func.func @only_in_the_first_turn(%c: tensor<i1>, %x: tensor<1xf32>) {
  %0 = tosa.while_loop (%a = %x) : (tensor<1xf32>) -> tensor<?xf32> {
    tosa.yield %c : tensor<i1>
  } do {
  ^bb0(%a: tensor<?xf32>):
    %1 = tosa.cond_if %c : tensor<i1> -> tensor<?xf32> {
      %two = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
      %2 = tosa.slice %a, %two, %two : (tensor<?xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<?xf32>
      tosa.yield %2 : tensor<?xf32>
    } else {
      %2 = tosa.concat %a, %a {axis = 0 : i32} : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
      tosa.yield %2 : tensor<?xf32>
    }
    tosa.yield %1 : tensor<?xf32>
  }
  return
}
