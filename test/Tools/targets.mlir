// DEFINE: %{target} = target=%S/../Inputs/counting_target.py

// RUN: tosa-opt %s --tosa-optimize="%{target} max-sram=2MiB" --layout-report --mlir-pass-statistics \
// RUN:   --check-numerics=strict 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REPORT < %t
// CHECK-COUNT-2: tosa.maximum
// REPORT: target counting, after {{[0-9]+}} trials:
// REPORT-NEXT: points: 100 -> 2 (-98.0%)
// REPORT-NEXT: the result was not run on the target
// REPORT-NEXT: saved by each rewrite:
// REPORT-NEXT: 98 extreme-by-halves, at 1 place
// REPORT: (S) 1 extreme-by-halves

// RUN: tosa-opt %s --tosa-optimize="%{target} skip=extreme-by-halves" | FileCheck %s --check-prefix=KEPT
// RUN: tosa-opt %s --tosa-optimize | FileCheck %s --check-prefix=KEPT
// KEPT: tosa.reduce_max

// RUN: tosa-opt %s --tosa-optimize="%{target} trials=1" --explain-rules=extreme-by-halves 2>&1 \
// RUN:   | FileCheck %s --check-prefix=WHY
// WHY: rule 'extreme-by-halves' did not fire on this tosa.reduce_max: the search found no gain in it on counting

// RUN: tosa-opt --list-passes | FileCheck %s --check-prefix=LIST
// LIST: target=
// LIST: extreme-by-halves With a target:

// RUN: not tosa-opt %s --tosa-optimize=target=ethos-u85-265 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: error: there is no target 'ethos-u85-265'; did you mean 'ethos-u85-256'?
// RUN: not tosa-opt %s --tosa-optimize=target=%S/../Inputs/own_rules.py 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: own_rules.py: error: the plug-in must define one subclass of tosa_passes.Target
// RUN: not tosa-opt %s --tosa-optimize=trials=5 2>&1 | FileCheck %s --check-prefix=ALONE
// ALONE: error: option 'trials' of 'tosa-optimize' needs a target
// RUN: not tosa-opt %s --tosa-optimize="%{target} trials=0" 2>&1 | FileCheck %s --check-prefix=TRIALS
// TRIALS: error: option 'trials' of 'tosa-optimize' must be at least 1
// RUN: not tosa-opt %s --tosa-optimize="%{target} max-sram=lots" 2>&1 | FileCheck %s --check-prefix=SIZE
// SIZE: error: option 'max-sram' of 'tosa-optimize' takes a size
// RUN: not tosa-opt %s --tosa-optimize="%{target} memory-mode=Sram_Only" 2>&1 | FileCheck %s --check-prefix=VELA
// VELA: error: option 'memory-mode' is for Vela, not for counting
// RUN: not tosa-opt %s --pass-pipeline="builtin.module(func.func(tosa-optimize{%{target}}))" 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NESTED
// NESTED: targets.mlir:{{[0-9]+}}:1: error: a target prices whole modules

func.func @main(%x: tensor<3x4xi8>) -> tensor<3x1xi8> {
  %0 = tosa.reduce_max %x {axis = 1 : i32} : (tensor<3x4xi8>) -> tensor<3x1xi8>
  return %0 : tensor<3x1xi8>
}
