//! Finding the programs that eref needs, and fetching the Playwright driver.
