"""The Cable and Node pages, on the demo."""


def test_from_the_worst_cable_to_the_bytes_of_its_weak_lane(demo):
    demo.resize(130, 50)
    demo.command("cables")
    demo.expect_selected("leaf03 +35 +errors")
    demo.press("Enter")
    demo.expect(r"\[Cable\]")
    demo.expect(r"Rx lane 3 .* -12.08 dBm, too weak")
    demo.expect(r"now +0 \(below .*\de-11")
    demo.press("Tab")
    demo.search("Serial")
    demo.press("x")
    demo.expect("44 4d 32 31")


def test_the_node_page_tells_of_firmware_and_fans(demo):
    demo.search("leaf05")
    demo.expect_selected("leaf05")
    demo.click("Node ")
    demo.expect("Firmware +27.2008.1010")
    demo.expect(r"Fan 1 +\d+ rpm")
