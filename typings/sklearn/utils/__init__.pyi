from typing_extensions import disjoint_base

@disjoint_base
class InputTags:
    sparse: bool
    def __init__(self, *args: object, **kwargs: object) -> None: ...

@disjoint_base
class Tags:
    input_tags: InputTags
    def __init__(self, *args: object, **kwargs: object) -> None: ...
