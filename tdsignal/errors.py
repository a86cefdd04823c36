"""The package's exceptions. Each message says what is wrong and how to put it right."""


class TdsignalError(Exception):
    """Any failure that tdsignal can explain."""

    exit_status = 1


class InputError(TdsignalError, ValueError):
    """The caller's input cannot be used as it is."""

    exit_status = 2


class SettingsError(InputError):
    """A setting, or a file of settings, is wrong."""


class DataError(InputError):
    """Bars or signals are missing, ambiguous or damaged."""


class DownloadError(TdsignalError):
    """Yahoo could not be reached, or would not answer."""
