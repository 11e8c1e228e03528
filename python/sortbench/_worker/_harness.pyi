CONSTANTS: dict[str, int]
CAPABILITIES: dict[str, int]  # by the names of the axes that need one

def serve(program_id: str, loader: object, /) -> int: ...
def dlpack(
    address: int,
    device_type: int,
    ordinal: int,
    dtype: int,
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    /,
) -> object: ...
def download(buffer: str, address: int, /) -> None: ...
def upload(buffer: str, address: int, /) -> None: ...
