"""Let a person correct a transcript, through the API or on the page. Built on `review`.

The core lays the corrections over every reading of the transcript.
"""

from vivavoce_orchestrator.core.feature import Feature
from vivavoce_orchestrator.features.corrections import routes
from vivavoce_orchestrator.features.corrections.actions import correct_in_review
from vivavoce_orchestrator.features.review.extensions import Corrector

FEATURE = Feature(routers=[routes.router], extensions=[Corrector(correct_in_review)])
