// RUN: tosa-opt --split-input-file --allow-unregistered-dialect --tosa-infer-shapes %s -o %t
// RUN: FileCheck %s < %t
// The output parses, and a second run has nothing to add.
// RUN: tosa-opt --split-input-file --allow-unregistered-dialect --tosa-infer-shapes %t -o %t.again
// RUN: diff %t %t.again

// CHECK-LABEL: @chain
// CHECK-SAME: -> tensor<*xf32>
// CHECK: tosa.transpose {{.*}} -> tensor<3x?xf32>
// CHECK: %[[SUM:.*]] = tosa.add {{.*}} -> tensor<3x4xf32>
// CHECK: %[[CAST:.*]] = tensor.cast %[[SUM]] : tensor<3x4xf32> to tensor<*xf32>
// CHECK: return %[[CAST]]
func.func @chain(%x: tensor<?x3xf32>, %y: tensor<1x4xf32>) -> tensor<*xf32> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<?x3xf32>) -> tensor<*xf32>
  %1 = tosa.add %0, %y : (tensor<*xf32>, tensor<1x4xf32>) -> tensor<*xf32>
  return %1 : tensor<*xf32>
}

// -----

// What a type already says is kept, and an unknown size against 1 stays unknown.
// CHECK-LABEL: @nothing_to_learn
// CHECK-NEXT: tosa.abs {{.*}} -> tensor<7x?xf32>
// CHECK-NEXT: tosa.sub {{.*}} -> tensor<7x?xf32>
// CHECK-NEXT: return
func.func @nothing_to_learn(%x: tensor<?x?xf32>, %y: tensor<1x1xf32>) -> tensor<7x?xf32> {
  %0 = tosa.abs %x : (tensor<?x?xf32>) -> tensor<7x?xf32>
  %1 = tosa.sub %y, %0 : (tensor<1x1xf32>, tensor<7x?xf32>) -> tensor<7x?xf32>
  return %1 : tensor<7x?xf32>
}

// -----

// One cast serves all who need the old type. arith.addf would be invalid without it.
// CHECK-LABEL: @other_dialects
// CHECK: %[[EXP:.*]] = tosa.exp {{.*}} -> tensor<2xf32>
// CHECK-NEXT: %[[CAST:.*]] = tensor.cast %[[EXP]] : tensor<2xf32> to tensor<?xf32>
// CHECK-NEXT: tensor.dim %[[EXP]]
// CHECK-NEXT: arith.addf %[[CAST]], %[[CAST]]
// CHECK-NEXT: "test.use"(%[[CAST]])
func.func @other_dialects(%x: tensor<2xf32>, %i: index) {
  %0 = tosa.exp %x : (tensor<2xf32>) -> tensor<?xf32>
  %1 = tensor.dim %0, %i : tensor<?xf32>
  %2 = arith.addf %0, %0 : tensor<?xf32>
  "test.use"(%0) : (tensor<?xf32>) -> ()
  return
}

// -----

// Size -1 runs to the end. A dimension that is written out of bounds is left unknown.
// CHECK-LABEL: @slices
// CHECK: tosa.slice {{.*}} -> tensor<3x?x?xf32>
func.func @slices(%x: tensor<5x5x?xf32>) {
  %start = tosa.const_shape {values = dense<[2, 4, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %size = tosa.const_shape {values = dense<[-1, 2, -1]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %0 = tosa.slice %x, %start, %size : (tensor<5x5x?xf32>, !tosa.shape<3>, !tosa.shape<3>) -> tensor<*xf32>
  return
}

// -----

// CHECK-LABEL: @resize_as_a_broadcast
// CHECK: tosa.resize {{.*}} -> tensor<2x6x3x4xf32>
func.func @resize_as_a_broadcast(%x: tensor<2x1x3x4xf32>) {
  %scale = tosa.const_shape {values = dense<1> : tensor<4xindex>} : () -> !tosa.shape<4>
  %zero = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.resize %x, %scale, %zero, %zero {mode = BILINEAR} : (tensor<2x1x3x4xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<?x6x?x?xf32>
  return
}

// -----

// CHECK-LABEL: @branches
// CHECK: tosa.cond_if {{.*}} -> tensor<2x?xf32>
// CHECK: ^bb0(%{{.*}}: tensor<2x3xf32>)
// CHECK: tosa.yield %{{.*}} : tensor<2x3xf32>
// CHECK: tosa.yield %{{.*}} : tensor<2x6xf32>
func.func @branches(%c: tensor<i1>, %x: tensor<2x3xf32>) {
  %0 = "tosa.cond_if"(%c, %x) ({
  ^bb0(%a: tensor<*xf32>):
    tosa.yield %a : tensor<*xf32>
  }, {
  ^bb0(%a: tensor<*xf32>):
    %1 = tosa.concat %a, %a {axis = 1 : i32} : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
    tosa.yield %1 : tensor<*xf32>
  }) : (tensor<i1>, tensor<2x3xf32>) -> tensor<*xf32>
  return
}

// -----

// The first value grows, and passes that on to the second a turn later. The third never changes. Only the
// operand that the condition reads needs a cast.
// CHECK-LABEL: @loop
// CHECK: %[[START:.*]] = tosa.abs {{.*}} -> tensor<1x3xf32>
// CHECK: %[[CAST:.*]] = tensor.cast %[[START]] : tensor<1x3xf32> to tensor<?x3xf32>
// CHECK: tosa.while_loop {{.*}} : (tensor<?x3xf32>, tensor<1x3xf32>, tensor<1x3xf32>) -> (tensor<?x3xf32>, tensor<?x3xf32>, tensor<1x3xf32>)
// CHECK: tosa.concat {{.*}} : (tensor<?x3xf32>, tensor<1x3xf32>) -> tensor<?x3xf32>
func.func @loop(%x: tensor<1x3xf32>) {
  %0 = tosa.abs %x : (tensor<1x3xf32>) -> tensor<*xf32>
  %1:3 = tosa.while_loop (%a = %0, %b = %0, %c = %0) : (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) {
    %2 = tosa.custom %a {domain_name = "", implementation_attrs = "", operator_name = "more"} : (tensor<*xf32>) -> tensor<i1>
    tosa.yield %2 : tensor<i1>
  } do {
  ^bb0(%a: tensor<*xf32>, %b: tensor<*xf32>, %c: tensor<*xf32>):
    %2 = tosa.concat %a, %c {axis = 0 : i32} : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
    tosa.yield %2, %a, %c : tensor<*xf32>, tensor<*xf32>, tensor<*xf32>
  }
  return
}

// -----

// CHECK: tosa.variable_read @state : tensor<2x3xf32>
tosa.variable @state : tensor<2x3xf32>
func.func @variable() {
  %0 = tosa.variable_read @state : tensor<?x?xf32>
  return
}

// -----

// CHECK-LABEL: @blocks_out_of_order
// CHECK: tosa.exp {{.*}} -> tensor<2xf32>
func.func @blocks_out_of_order(%x: tensor<2xf32>) {
  cf.br ^first
^second:
  %1 = tosa.exp %0 : (tensor<?xf32>) -> tensor<?xf32>
  return
^first:
  %0 = tosa.abs %x : (tensor<2xf32>) -> tensor<?xf32>
  cf.br ^second
}
