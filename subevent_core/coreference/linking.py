"""The weights and thresholds by which articles are put in stories, and events are joined."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np
from scipy.special import expit

from subevent_core import paths
from subevent_core.errors import ModelError
from subevent_core.nn.heads import Config

FILE = "linking.json"
#: Some numbers about each of a list of pairs, by name.
Features = Mapping[str, np.ndarray]


class Logistic(Config, frozen=True):
    """A logistic regression over named features."""

    bias: float
    weights: dict[str, float]

    def chances(self, features: Features) -> np.ndarray:
        """The probability for each pair."""
        weighed = (weight * features[name] for name, weight in self.weights.items())
        return np.asarray(expit(self.bias + sum(weighed)))


class Linking(Config, frozen=True, kw_only=True):
    """What `subevent train coreference-linking` fits.

    Attributes:
        one_language: Whether two articles in one language tell the same story.
        two_languages: The same for articles in different languages.
        events: Whether two events from different articles of a story are one.
        story_threshold: The mean probability at which two groups of articles merge.
        event_threshold: The same for groups of events.
    """

    format: Literal[1] = 1
    one_language: Logistic
    two_languages: Logistic
    events: Logistic
    story_threshold: float
    event_threshold: float

    @classmethod
    def beside(cls, model: Path) -> "Linking":
        """The file in the folder of a coreference model, or else the shipped one."""
        own = model.with_name(FILE)
        file = own if own.exists() else paths.ASSETS / "coreference" / FILE
        try:
            return msgspec.json.decode(file.read_bytes(), type=cls)
        except (OSError, msgspec.MsgspecError) as error:
            raise ModelError(
                f"{file} cannot be read ({error}). Remove it or fit it again."
            ) from error
