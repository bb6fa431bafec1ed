# Stands in for librpma's source, which Debian's mirrors do not always carry. It installs
# the distribution's library and header the way that librpma's own build installs its own.
cmake_minimum_required(VERSION 3.13)
project(rpma C)
include(GNUInstallDirs)
file(GLOB libraries /usr/lib/*/librpma.so*)
install(FILES ${libraries} DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(FILES /usr/include/librpma.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
