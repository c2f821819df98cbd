from tosa_ir.interpreter.inputs import find_inputs as find_inputs
