"""Our rows against the register database of mstflint, and the decoding of these MADs."""
import functools
import re
from xml.etree import ElementTree

import pytest
from hardware.agents import put
from support.program import ibscope, ibscope_json

from physical.nvidia import PLANE_AT

DATABASE = "/usr/share/mstflint/prm_dbs/switch/ext/register_access_table.adb"
NAMES_IN_OLDER_DATABASES = {"symbol_ber_coef": "symbol_fec_ber_coef"}
PORT = "LocalPort=local_port PortNumbering=pnat"
PDDR = {("pddr_reg_ext", 0): PORT + " Page=page_select"}
PPCNT = {("ppcnt_reg_ext", 0): PORT + " Group=grp Clear=clr"}


def lanes(ours, theirs, count=8):
    return " ".join(f"{ours}{n}={theirs.format(n)}" for n in range(count))


# By register and the bits that choose its page: for each of their structures and where it starts,
# our names and theirs. "a+b" is two fields side by side.
REGISTERS = {
    (0x5031, (56, 8, 0)): PDDR | {("pddr_operation_info_page_ext", 64):
                                  "FirmwareState=phy_mngr_fsm_state FEC=fec_mode_active"},
    (0x5031, (56, 8, 1)): PDDR | {("pddr_troubleshooting_page_ext", 64):
                                  "StatusMessage=status_message",
                                  ("pddr_monitor_opcode_ext", 96): "StatusCode=monitor_opcode"},
    (0x5031, (56, 8, 6)): PDDR | {("pddr_link_down_info_page_ext", 64): """Blame=down_blame
        LocalReason=local_reason_opcode RemoteReason=remote_reason_opcode
        OverallReason=e2e_reason_opcode"""},
    (0x5031, (56, 8, 3)): {
        ("pddr_reg_ext", 0): PORT + " Page=page_select InMicrowatts=module_info_ext",
        ("pddr_module_info_ext", 64): f"""Technology=cable_technology Type=cable_type
        Length=cable_length Form=cable_identifier Vendor=vendor_name PartNumber=vendor_pn
        Revision=vendor_rev Firmware=fw_version SerialNumber=vendor_sn Temperature=temperature
        Supply=voltage {lanes("RxPower", "rx_power_lane{}")} {lanes("TxPower", "tx_power_lane{}")}
        {lanes("Bias", "tx_bias_lane{}")} ModuleState=module_st Wavelength=wavelength
        DateCode=date_code """ + " ".join(
            f"{ours}{side.title()}={theirs}_{side}_th" for side in ("high", "low")
            for ours, theirs in (("Temperature", "temperature"), ("Supply", "voltage"),
                                 ("RxPower", "rx_power"), ("TxPower", "tx_power"),
                                 ("Bias", "tx_bias")))},
    (0x5008, (26, 6, 0x16)): PPCNT | {("phys_layer_stat_cntrs_ext", 64): f"""
        SinceClear=time_since_last_clear ReceivedBits=phy_received_bits
        SymbolErrors=phy_symbol_errors CorrectedBits=phy_corrected_bits
        {lanes("RawErrors", "phy_raw_errors_lane{}")} EffectiveErrors=phy_effective_errors
        RawBERExponent=raw_ber_magnitude RawBERCoefficient=raw_ber_coef
        EffectiveBERExponent=effective_ber_magnitude EffectiveBERCoefficient=effective_ber_coef
        SymbolBERExponent=symbol_ber_magnitude SymbolBERCoefficient=symbol_ber_coef"""},
    (0x5008, (26, 6, 0x23)): PPCNT | {
        ("ppcnt_rs_fec_histograms_counters_ext", 64): lanes("Bin", "hist[{}]", 16)},
    (0x503e,): {("pphcr_ext", 0): PORT + """ HistogramType=active_hist_type Bins=num_of_bins
                MostCorrected=hist_max_measurement"""},
    (0x500a,): {("plib_reg_ext", 0): "LocalPort=local_port IBPort=ib_port"},
    (0x5002,): {("pmlp_reg_ext", 0): "LocalPort=local_port HasRxMap=rxtx Width=width"} | {
        ("lane_2_module_mapping_ext", 32 + 32 * n): f"RxLane{n}=rx_lane TxLane{n}=tx_lane"
        for n in range(8)},
    (0x900a,): {("mtmp_ext", 0): """Sensor=sensor_index Temperature=temperature KeepsPeak=mte
        ResetPeak=mtr Peak=max_temperature WarningOn=temperature_threshold_hi
        WarningOff=temperature_threshold_lo SensorName=sensor_name_hi+sensor_name_lo"""},
    (0x9001,): {("mfcr_ext", 0): "Tachometers=tacho_active_msb+tacho_active"},
    (0x9003,): {("mfsm_ext", 0): "RPM=rpm"},
    (0x9007,): {("fore_ext", 0): """TooSlow=fan_under_limit_msb+fan_under_limit
        TooFast=fan_over_limit_msb+fan_over_limit"""},
    (0x9021,): {("msgi_ext", 0): """SerialNumber=serial_number PartNumber=part_number
        Revision=revision Product=product_name"""},
}
NEWER_OR_WIDER_THAN_THE_DATABASE = r"BiasScale|Tachometer|Bin(High|Low)\d+"


@functools.cache
def structures():
    def bits(text):
        whole_bytes, _, rest = text.partition(".")
        return int(whole_bytes or "0", 16) * 8 + int(rest or 0)

    def place(field):
        """Their offsets count from the low end of a 32-bit word."""
        offset, size = bits(field.get("offset")), bits(field.get("size"))
        return offset if size >= 32 else offset // 32 * 32 + 32 - offset % 32 - size, size

    return {node.get("name"): {field.get("name"): place(field) for field in node.iter("field")}
            for node in ElementTree.parse(DATABASE).iter("node")}


def their_place(fields, name):
    if name not in fields:
        name = NAMES_IN_OLDER_DATABASES.get(name, name)
    if name + "_high" in fields:
        name = f"{name}_high+{name}_low"
    if "+" in name:
        (start, first), (middle, second) = (fields[part] for part in name.split("+"))
        assert start + first == middle
        return start, first + second
    if element := re.fullmatch(r"(\w+)\[(\d+)]", name):
        return fields[element[1]][0] + 64 * int(element[2]), 64
    return fields[name]


def mad(method, register, *fields, status=0):
    return (put(bytes(36), (0, 32, 0x010a0100 | method), (32, 16, status), (128, 16, 0x51),
                (160, 32, register), (192, 64, 0x5ec2e7)) + put(bytes(220), *fields)).hex(" ")


@pytest.mark.parametrize("register", REGISTERS, ids=str)
def test_rows_agree_with_mstflint(register):
    decoded, = ibscope_json("decode", stdin=mad(0x81, *register))["mads"]
    ours = {field["name"]: (field["bit"] - 288, field["bits"]) for field in decoded["fields"]
            if field["bit"] >= 288
            and not re.fullmatch(NEWER_OR_WIDER_THAN_THE_DATABASE, field["name"])}
    theirs = {}
    for (structure, base), pairs in REGISTERS[register].items():
        for our_name, their_name in (pair.split("=") for pair in pairs.split()):
            start, size = their_place(structures()[structure], their_name)
            theirs[our_name] = base + start, min(size, 220 * 8 - base - start)
        if "plane_ind" in structures()[structure]:
            theirs["Plane"] = structures()[structure]["plane_ind"]
    if "plane_ind" not in structures()["pddr_reg_ext"] and register[0] in PLANE_AT:
        theirs["Plane"] = PLANE_AT[register[0]], 4  # this database is older than planes
    assert ours == theirs


def test_a_request_shows_what_it_asks_and_hides_its_key():
    said = ibscope("decode", stdin=mad(0x01, 0x5008, (8, 8, 21), (26, 6, 0x16), (32, 1, 1))).stdout
    assert "Get AccessRegister, PPCNT: LocalPort 21, Group 0x16" in said
    assert re.search(r"Clear +1", said) and "RawErrors" not in said and "5ec2e7" not in said


def test_a_refusal_is_named():
    said = ibscope("decode", stdin=mad(0x81, 0x9021, status=0x14)).stdout
    assert "register not supported" in said
