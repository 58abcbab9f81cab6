"""Reading, filling in and sending HTML forms as a browser does, for scenarios and the audit."""
