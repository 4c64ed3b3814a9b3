"""The JSON form of each type, and its place in pydantic, which is imported only when it asks.

Nothing here names a concrete type: each one hands itself over, so imports run one way.
"""
