cmake_minimum_required(VERSION 3.21)
project(tosa-opt LANGUAGES NONE)

include(cmake/Environment.cmake)
include(cmake/Compile.cmake)

if(PROJECT_IS_TOP_LEVEL)
  set(lit ${TOSA_OPT_PYTHON_COMMAND} -c "__import__('lit.main').main.main()"
      -sv "--param=output=${PROJECT_BINARY_DIR}/test" "${PROJECT_SOURCE_DIR}/test")
  set(pytest ${TOSA_OPT_PYTHON_COMMAND} -m pytest -q -p no:cacheprovider
      "--ignore=${PROJECT_SOURCE_DIR}/test/python/test_lit.py" "${PROJECT_SOURCE_DIR}/test/python")
  add_custom_target(check-tosa-opt COMMAND ${lit} COMMAND ${pytest} USES_TERMINAL VERBATIM)
  enable_testing()
  add_test(NAME lit COMMAND ${lit})
  add_test(NAME python COMMAND ${pytest})
endif()
