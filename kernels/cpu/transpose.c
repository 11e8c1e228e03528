#include "transpose.h"

#include "order.h"
#include "rows.h"

SPECIALISED void transpose_as(size_t bytes, matrix from, matrix to, size_t height, size_t width)
{
    enum { BLOCK = 16 }; /* both sides of a block stay in L1, whatever the pitches */
    for (size_t top = 0; top < height; top += BLOCK)
        for (size_t left = 0; left < width; left += BLOCK)
            for (size_t line = top; line < smaller(top + BLOCK, height); line++)
                for (size_t column = left; column < smaller(left + BLOCK, width); column++)
                    store_element(to.data, column * to.pitch + line, bytes,
                                  load_element(from.data, line * from.pitch + column, bytes));
}

void transpose(matrix from, matrix to, size_t height, size_t width, size_t element_bytes)
{
    FOR_WIDTH(transpose_as, element_bytes, from, to, height, width);
}
