"""The parameters and request fields that several routes take."""

from typing import Annotated

from fastapi import Path, Query
from pydantic import BaseModel, ConfigDict, Field

from citewell.store.filters import LONGEST_PATH, MOST_PATHS

LARGEST_NUMBER = 2**31

Id = Annotated[str, Path(max_length=100)]
Limit = Annotated[int, Query(ge=1, le=200)]
Offset = Annotated[int, Query(ge=0, le=LARGEST_NUMBER)]
Version = Annotated[
    int | None, Field(ge=1, le=LARGEST_NUMBER, description="Use the library as it was at this version.")
]
Pattern = Annotated[str, Field(max_length=LONGEST_PATH)]
CollectionName = Annotated[str | None, Field(max_length=200, description="Use only this collection.")]


class FilteredRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    path: Pattern | Annotated[list[Pattern], Field(min_length=1, max_length=MOST_PATHS)] | None = Field(
        None, description="Use only this folder, file or pattern, or any of a list of them."
    )
    since: str | None = Field(None, description="Use only documents dated from this ISO day, month or year on.")
    until: str | None = Field(None, description="Use only documents dated up to the end of this day, month or year.")
