---
fio_found.fio:
  - "The build that is used for APM and GPSPM. `fio_native` and `fio_streams` describe the other builds."
  - FioFacts
fio_found.unavailable: "The builds that the host cannot have, each with the reason."
fio_fetched.sources: "The sources of fio and librpma, as they were fetched."
