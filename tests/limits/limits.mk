PACKAGES_test += libfaketime
