"vendor.op"() : () -> ()

// RUN: tosa-opt %s --allow-unregistered-dialect | FileCheck %s --check-prefix=ALLOWED
// ALLOWED: "vendor.op"

// RUN: not tosa-opt %s 2>&1 | FileCheck %s --check-prefix=FILE
// FILE: errors.mlir:1:{{[0-9]+}}: error: {{.*}}unregistered dialect
// RUN: not tosa-opt < %s 2>&1 | FileCheck %s --check-prefix=STDIN
// STDIN: <stdin>:1:{{[0-9]+}}: error:

// RUN: not tosa-opt %t.absent 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: .absent: error: cannot read the file

// RUN: not tosa-opt %s --bindings=absent 2>&1 | FileCheck %s --check-prefix=BINDINGS
// BINDINGS: error: cannot import the MLIR bindings 'absent'

// A failed run leaves its output as it was, also when that is its input.
// RUN: cp %s %t.mlir
// RUN: not tosa-opt %t.mlir -o %t.mlir
// RUN: diff %s %t.mlir
