"""The stored spelling and order of fields, where a Python name would otherwise decide them.

Stores, bundles, backups and calibration files depend on these values. To rename a field, change
the Python name here and keep the stored one.
"""

from pydantic import ConfigDict

SETTINGS_KEY = "Settings"  # in `SiteState.settings`

# The fields of `SignerSummary`, in the order of its stored JSON array.
SUMMARY_FIELD_ORDER = (
    "id",
    "customer_reference",
    "name",
    "enrolled_at",
    "last_active_at",
    "live",
    "language",
    "left_handed",
    "sample_count",
    "adaptation_sample_count",
    "entropy",
    "category",
    "effective_category",
    "algorithm_version",
    "provisional",
    "complexity",
    "variability",
    "has_outlier",
    "attempt_count",
    "total_rejections",
    "consecutive_rejections",
    "locked",
    "verdict",
    "active_enrolment_count",
    "has_conflict",
    "has_inconsistent_template",
    "suspended",
    "has_failed_id_check",
    "transaction_keys",
)

# The columns of an encoded signature, in stored order, with their little-endian types.
SIGNATURE_COLUMN_DTYPES = {
    "x": "<f8",
    "y": "<f8",
    "t": "<f8",
    "stroke": "<i8",
    "pressure": "<f8",
    "tilt_x": "<f8",
    "tilt_y": "<f8",
    "stamps": "<i8",
}

# JSON keys by model field name. A field that is not listed is stored under its own name.
_JSON_KEYS = {
    "account_id": "account",
    "adaptation_sample_ids": "later",
    "advice_response": "choice",
    "algorithm_version": "algorithm",
    "attempt_id": "attempt",
    "calibration_id": "calibration",
    "created_at": "at",
    "created_by": "by",
    "customer_reference": "reference",
    "det_curve": "curve",
    "effective_category": "standing",
    "enrolment_id": "enrolment",
    "erased_at": "at",
    "error_rates": "errors",
    "false_accept_rate": "false_accepts",
    "false_reject_rate": "false_rejects",
    "forgery_count": "forgeries",
    "genuine_count": "genuine",
    "given_at": "at",
    "id_check_id": "id_check",
    "installed_at": "at",
    "installed_by": "by",
    "kiosk_name": "kiosk",
    "lost_signature_ids": "lost_inks",
    "name_hint": "hint",
    "outlier_index": "odd_sample",
    "reference_hash": "reference_tag",
    "restart_count": "restarts",
    "retake_count": "retakes",
    "sample_ids": "samples",
    "signature_id": "ink",
    "signer_id": "signer",
    "template_id": "template",
    "threshold_logits": "logits",
    "wrapped_key": "wrapped",
    "writer_count": "writers",
    "written_at": "made_at",
}


def get_json_key(field_name: str) -> str:
    """Return the JSON key under which the model field `field_name` is stored."""
    return _JSON_KEYS.get(field_name, field_name)


STORED_NAMES = ConfigDict(
    alias_generator=get_json_key, validate_by_name=True, serialize_by_alias=True
)
