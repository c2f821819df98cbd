func.func private @fine()

// -----

// expected-warning @+1 {{never said}}
func.func private @missing()

// -----

func.func @unexpected() {
  return %x : i1
}
