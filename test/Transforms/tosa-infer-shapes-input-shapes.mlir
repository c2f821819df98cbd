// RUN: tosa-opt --tosa-infer-shapes=input-shapes=2x6,,4 %s | FileCheck %s
// RUN: tosa-opt --tosa-infer-shapes="input-shapes=?x6,,4" %s | FileCheck %s --check-prefix=PART
// RUN: tosa-opt --tosa-infer-shapes %s | FileCheck %s --check-prefix=NONE
// RUN: not tosa-opt --tosa-infer-shapes=input-shapes=2x6 %s 2>&1 | FileCheck %s --check-prefix=COUNT
// RUN: not tosa-opt --tosa-infer-shapes=input-shapes=2x5,,4 %s 2>&1 | FileCheck %s --check-prefix=CLASH
// RUN: not tosa-opt --tosa-infer-shapes=input-shapes=2x6,,5 %s 2>&1 | FileCheck %s --check-prefix=DEEP
// RUN: not tosa-opt --tosa-infer-shapes=input-shapes=0x6,,4 %s 2>&1 | FileCheck %s --check-prefix=FORM

// The signature follows, the old cast goes, and the function that is called keeps its types.
// CHECK: @main(%arg0: tensor<2x6xf32>, %arg1: tensor<f32>, %arg2: tensor<4xf32>) -> (tensor<4x3xf32>, tensor<?x6xf32>)
// CHECK-NEXT: %[[OLD:.*]] = tensor.cast %arg0 : tensor<2x6xf32> to tensor<?x6xf32>
// CHECK: %[[VIEW:.*]] = tosa.reshape {{.*}} -> tensor<4x3xf32>
// CHECK-NEXT: %[[CALL:.*]] = call @helper(%[[OLD]])
// CHECK-NEXT: return %[[VIEW]], %[[CALL]]

// PART: @main(%arg0: tensor<?x6xf32>, {{.*}}) -> (tensor<4x?xf32>, tensor<?x6xf32>)
// NONE: @main(%arg0: tensor<?x6xf32>, {{.*}}) -> (tensor<*xf32>, tensor<?x6xf32>)
// COUNT: error: input-shapes needs a shape for each argument: 'main' has 3, but there are 1
// CLASH: error: input-shapes: 2x5 is a contradiction: argument 0 of 'main' is tensor<?x6xf32>
// FORM: error: input-shapes takes positive sizes or ? joined by x, such as 1x3x224x224, not '0x6'

func.func @main(%x: tensor<?x6xf32>, %s: tensor<f32>, %y: tensor<?xf32>) -> (tensor<*xf32>, tensor<?x6xf32>) {
  %rows = tosa.dim %y {axis = 0 : i32} : (tensor<?xf32>) -> !tosa.shape<1>
  %rest = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %shape = tosa.concat_shape %rows, %rest : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
  // DEEP: input-shapes.mlir:27:8: error: reshape: the 12 elements of 2x6 do not fit the shape [5, -1]
  %0 = tosa.reshape %x, %shape : (tensor<?x6xf32>, !tosa.shape<2>) -> tensor<?x?xf32>
  %1 = tensor.cast %0 : tensor<?x?xf32> to tensor<*xf32>
  %2 = call @helper(%x) : (tensor<?x6xf32>) -> tensor<?x6xf32>
  return %1, %2 : tensor<*xf32>, tensor<?x6xf32>
}

func.func private @helper(%x: tensor<?x6xf32>) -> tensor<?x6xf32> {
  return %x : tensor<?x6xf32>
}
