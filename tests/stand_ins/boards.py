"""Made-up BIOSes for the stand-in BMC, one for each shape in which real ones come.

An attribute's first value is the one that it starts with. A rule is (attribute, condition, value, other attribute,
effect), where the effect is LOCKED or the value that the other attribute is forced to.
"""

from typing import NamedTuple

LOCKED = object()
SWITCH, TERSE = ["Enabled", "Disabled"], ["Enable", "Disable"]


class Board(NamedTuple):
    manufacturer: str
    # The name of the resource that holds pending values.
    settings: str
    values: dict
    rules: tuple = ()
    # How the BMC serves the registry: with "names" or "codes" for the values, or not at all.
    registry: str = "names"


def switches(*names, words=SWITCH):
    return dict.fromkeys(names, words)


def under(profile, custom, *names):
    return tuple((profile, "NEQ", custom, name, LOCKED) for name in names)


DELL_AMD = {
    **switches("ProcCStates", "ProcTurboMode", "LogicalProc", "ProcVirtualization", "ProcX2Apic"),
    "SysProfile": ["PerfPerWattOptimizedDapc", "Custom"],
    "ProcPwrPerf": ["SysDbpm", "MaxPerf"],
}
DELL_RULES = (
    *under("SysProfile", "Custom", "ProcCStates", "ProcC1E", "ProcTurboMode", "ProcPwrPerf", "EnergyPerformanceBias"),
    ("ProcVirtualization", "EQU", "Disabled", "ProcX2Apic", "Disabled"),
    ("ProcVirtualization", "EQU", "Disabled", "ProcX2Apic", LOCKED),
)
DELL = {**DELL_AMD, "ProcC1E": SWITCH, "EnergyPerformanceBias": ["LowPower", "MaxPower"]}

HPE_ANY = {
    "WorkloadProfile": ["GeneralPowerEfficientCompute", "Custom"],
    "MinProcIdlePower": ["C6", "NoCStates"],
    "PowerRegulator": ["OsControl", "StaticHighPerf"],
    "ThermalConfig": ["OptimalCooling", "MaxCooling"],
}
HPE = {
    **HPE_ANY,
    **switches("ProcTurbo", "EnergyEfficientTurbo", "ProcHyperthreading", "ProcVirtualization"),
    "MinProcIdlePkgState": ["C6Retention", "NoState"],
    "EnergyPerfBias": ["BalancedPerf", "MaxPerf"],
}
HPE_RULES = (
    *under("WorkloadProfile", "Custom", "MinProcIdlePkgState", "MinProcIdlePower", "PowerRegulator"),
    *(
        ("WorkloadProfile", "EQU", "GeneralPowerEfficientCompute", name, HPE[name][0])
        for name in ("MinProcIdlePkgState", "MinProcIdlePower", "PowerRegulator")
    ),
)
# One of our settings forces and locks another, and one that is not ours.
NO_C_STATES = tuple(
    ("MinProcIdlePower", "EQU", "NoCStates", name, effect)
    for name, value in (("MinProcIdlePkgState", "NoState"), ("EnhancedCStates", "Disabled"))
    for effect in (value, LOCKED)
)

MODE = "OperatingModes_ChooseOperatingMode"
LENOVO_RULES = under(MODE, "CustomMode", "Processors_CStates", "Processors_C1EnhancedMode")


def lenovo(words):
    names = ("TurboMode", "C1EnhancedMode", "EnergyEfficientTurbo", "HyperThreading", "IntelVirtualizationTechnology")
    return {
        **switches(*(f"Processors_{name}" for name in names), words=words),
        "Processors_CStates": ["Legacy", words[1]],
        "Power_PlatformControlledType": ["MinimalPower", "MaximumPerformance"],
        MODE: ["MinimalPower", "CustomMode"],
    }


LENOVO_AMD = {
    **switches(
        *(f"Processors_{name}" for name in ("SMTMode", "SVMMode", "CorePerformanceBoost", "GlobalC_stateControl"))
    ),
    MODE: ["MaximumEfficiency", "CustomMode"],
}
SUPERMICRO = {
    **switches("Hyper_Threading_ALL__00A1", "IntelVirtualizationTechnology_00A2", words=TERSE),
    **switches("TurboMode_00A3", "EnhancedHaltState_C1E__00A4", words=TERSE),
    "PowerTechnology_00A5": ["Energy Efficient", "Custom"],
    "PowerPerformanceTuning_00A6": ["BIOS Controls EPB", "OS Controls EPB"],
    "PackageCState_00A7": ["Auto", "C0/C1 state"],
    "ENERGY_PERF_BIAS_CFGMode_00A8": ["Power", "Performance"],
}
SUPERMICRO_PUNCTUATED = {
    **switches("Hyper-Threading[ALL]", "EnhancedHaltState(C1E)#00B1", "TurboMode#00B2", words=TERSE),
    "PackageCState#00B3": ["Auto", "C0/C1 state"],
}
SUPERMICRO_AMD = {
    **switches("SMTControl_00C1", "SVMMode_00C2", "GlobalC_stateControl_00C3"),
    "CorePerformanceBoost_00C4": ["Auto", "Disabled"],
}
INTEL = {
    **switches("ProcessorC1eEnable", "TurboMode", "ProcessorVmxEnable", "EnableThermalMonitor", words=[1, 0]),
    **switches("EETurboDisable", "ProcessorHyperThreadingDisable", words=[0, 1]),
    "PackageCState": [7, 0],
}

BOARDS = {
    "dell": Board("Dell Inc.", "Settings", DELL, DELL_RULES),
    "dell-amd": Board("Dell Inc.", "Settings", DELL_AMD, DELL_RULES),
    "hpe": Board("HPE", "settings/", HPE, HPE_RULES),
    "hpe-amd": Board("HPE", "settings/", HPE_ANY | switches("ProcSMT", "ProcAMDBoost"), HPE_RULES),
    "hpe-gen12": Board("HPE", "settings/", HPE | switches("EnhancedCStates"), HPE_RULES + NO_C_STATES),
    "lenovo": Board("Lenovo", "Pending", lenovo(SWITCH), LENOVO_RULES),
    "lenovo-skylake": Board("Lenovo", "Pending", lenovo(TERSE), LENOVO_RULES, registry=""),
    "lenovo-amd": Board("Lenovo", "Pending", LENOVO_AMD),
    "supermicro": Board(
        "Supermicro", "SD", SUPERMICRO, under("PowerTechnology_00A5", "Custom", "PackageCState_00A7"), "codes"
    ),
    "supermicro-punctuated": Board("Supermicro", "SD", SUPERMICRO_PUNCTUATED, registry=""),
    "supermicro-amd": Board("Supermicro", "SD", SUPERMICRO_AMD, registry="codes"),
    "intel": Board("Intel Corporation", "Settings", INTEL, registry=""),
}
