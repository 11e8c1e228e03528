# Script for sortbench_embed: writes INPUT to OUTPUT as the C array SYMBOL.
file(READ ${INPUT} digits HEX)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${digits}")
file(WRITE ${OUTPUT}
  "#include <stddef.h>\n"
  "_Alignas(8) const char ${SYMBOL}[] = {${bytes}0};\n"
  "const size_t ${SYMBOL}_size = sizeof ${SYMBOL} - 1;\n")
