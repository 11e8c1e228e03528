// Each invocation counts the keys of its row that go before its own.
#version 460
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 128) in;

layout(buffer_reference, buffer_reference_align = 4) buffer Keys
{
    uint at[];
};

layout(push_constant) uniform Arguments
{
    Keys keys;
    Keys sorted;
    uint items;
    uint n;
    uint flip;
};

void main()
{
    const uint item = gl_GlobalInvocationID.x;
    if (item >= items)
        return;
    const uint start = item - item % n;
    const uint key = keys.at[item] ^ flip;

    uint rank = 0;
    for (uint other = start; other < start + n; other++) {
        const uint rival = keys.at[other] ^ flip;
        rank += uint(rival < key || (rival == key && other < item));
    }
    sorted.at[start + rank] = key ^ flip;
}
