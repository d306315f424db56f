"""Opening a report in the browser."""


def visit(page, path, fragment=""):
    """Opens a kernel's page and returns its three panes, once they are filled."""
    page.goto(path.as_uri() + fragment)
    page.wait_for_selector("#explorer[data-shown]")
    return page.locator(".pane")
