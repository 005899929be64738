"""The local HTTP API, through which other programs ask for a verification or an enrolment."""
