"""The state of the application, with no Qt: open data, history, selection and jobs."""
