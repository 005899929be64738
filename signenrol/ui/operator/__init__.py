"""The operator's enrolment and verification pages."""
