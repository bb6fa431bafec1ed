---
# Kernel arguments with the real GRUB. The guests have neither cpufreq nor cpuidle.
scenario:
  name: cpu
