---
# Lenovo's ThinkSystem SD530: each socket's two memory controllers, their channels, and the slots (Lenovo Press LP1241).
product: SD530
sockets:
  CPU1:
    - [[DIMM 6, DIMM 5], [DIMM 7], [DIMM 8]]
    - [[DIMM 3, DIMM 4], [DIMM 2], [DIMM 1]]
  CPU2:
    - [[DIMM 14, DIMM 13], [DIMM 15], [DIMM 16]]
    - [[DIMM 11, DIMM 12], [DIMM 10], [DIMM 9]]
