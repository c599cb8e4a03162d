# Runs the list COMMAND with the file INPUT on standard input. It must succeed, and print the text of the
# file EXPECTED, in which a line `...` stands for any lines. Blanks at the end of a line do not count.
cmake_minimum_required(VERSION 3.21...4.0)

execute_process(COMMAND ${COMMAND} INPUT_FILE "${INPUT}" OUTPUT_VARIABLE printed RESULT_VARIABLE status ENCODING UTF-8)
file(READ "${EXPECTED}" expected)
foreach(text IN ITEMS printed expected)
  string(REGEX REPLACE "[ \r]+\n" "\n" ${text} "${${text}}\n")
  string(REGEX REPLACE "\n+$" "\n" ${text} "${${text}}")
endforeach()

string(REGEX REPLACE "([][\\.*+?^$()|])" "\\\\\\1" pattern "\n${expected}")
string(REPLACE "\n\\.\\.\\.\n" "\n(.*\n)?" pattern "${pattern}")
if(NOT status EQUAL 0 OR NOT "\n${printed}" MATCHES "^${pattern}$")
  message("Expected:\n${expected}\nPrinted, with the status ${status}:\n${printed}")
  message(FATAL_ERROR "The program did not do what was expected.")
endif()
