"""Analyse stored recordings again: in another language, with a vocabulary, by another analyzer."""

from vivavoce_orchestrator.core.feature import Feature
from vivavoce_orchestrator.features.reanalysis import routes

FEATURE = Feature(routers=[routes.router])
