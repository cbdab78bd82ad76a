"""A child process whose function is `eval`."""

from ocrcli.processes.remote import serve

serve(lambda: eval)
