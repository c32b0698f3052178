"""What surrounds the Prefect flow. Importing this package turns analytics off, so import it first."""

import os

ANALYTICS_OFF = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
}
os.environ.update(ANALYTICS_OFF)  # where every process that Prefect starts inherits them
