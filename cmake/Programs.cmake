# How the examples and tests are compiled: as C99 or C++17, with many warnings.
function(lbstream_configure_program target)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 99 C_EXTENSIONS OFF CXX_STANDARD 17 CXX_EXTENSIONS OFF
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin"
    # Or the headers of an imported target would be spared the warnings.
    NO_SYSTEM_FROM_IMPORTED ON)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W3 /utf-8 $<$<BOOL:${LBSTREAM_WERROR}>:/WX>)
    target_compile_definitions(${target} PRIVATE _CRT_SECURE_NO_WARNINGS _CRT_NONSTDC_NO_WARNINGS)
  else()
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion
      $<$<BOOL:${LBSTREAM_WERROR}>:-Werror>)
  endif()
endfunction()
