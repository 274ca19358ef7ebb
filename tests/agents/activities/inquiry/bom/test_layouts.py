"""One small BOM for each way that tools and people lay one out."""

import pytest

from agents.activities.inquiry import bom

# Each sample has the same three parts, so that they share their expectations.
WITH_MPNS = {
    "kicad_grouped_by_value": """\
"Source:","/home/u/amp.sch"
"Date:","2024-01-05"
"Component Count:","6"

"Ref","Qnty","Value","Cmp name","Footprint","Description","Vendor","MPN"
"C1, C2, ","2","100n","C","Capacitor_SMD:C_0603","Unpolarized capacitor","","CL10B104KB8NNNC"
"R1, R2, R3, ","3","10k","R","Resistor_SMD:R_0603","Resistor","","RC0603FR-0710KL"
"U1, ","1","NE555","NE555","Package_SO:SOIC-8","Timer","","NE555DR"
""",
    "kicad_8": """\
"Reference","Value","Datasheet","Footprint","Qty","DNP","Manufacturer_Name","Manufacturer_Part_Number"
"C1,C2","100n","~","C_0603","2","","Samsung","CL10B104KB8NNNC"
"R1-R3","10k","~","R_0603","3","","Yageo","RC0603FR-0710KL"
"U1","NE555","http://example.com/dnp.pdf","SOIC-8","1","","TI","NE555DR"
""",
    "kibom": """\
Component,Description,Part,References,Value,Footprint,Quantity Per PCB,Build Quantity,manf#
1,Capacitor,C,C1 C2,100n,C_0603,2,20,CL10B104KB8NNNC
2,Resistor,R,R1 R2 R3,10k,R_0603,3,30,RC0603FR-0710KL
3,Timer,NE555,U1,NE555,SOIC-8,1,10,NE555DR


Project info:
Schematic:,amp
Variant:,default
Component Count:,6 (6 SMD/ 0 THT)
Number of PCBs:,10
""",
    "kicost": """\
Prj:,Amp,,,Board Qty:,50
Global Part Info,,,,,,Digi-Key
Refs,Value,Manf,Manf#,Qty,Unit$,Avail,Cat#
"C1,C2",100n,Samsung,CL10B104KB8NNNC,100,0.01,5000,1276-1000-1-ND
R1-R3,10k,Yageo,RC0603FR-0710KL,150,0.01,900,311-10.0KHRCT-ND
U1,NE555,TI,NE555DR,50,0.3,12,296-6501-1-ND
,,,,,,0,
""",
    "eagle_by_value": """\
"Qty";"Value";"Device";"Package";"Parts";"Description";"MF";"MPN";"OC_FARNELL";
"2";"100n";"C-EUC0603";"C0603";"C1, C2";"CAPACITOR, European symbol";"";"CL10B104KB8NNNC";"";
"3";"10k";"R-EU_R0603";"R0603";"R1, R2, R3";"RESISTOR, European symbol";"";"RC0603FR-0710KL";"";
"1";"NE555";"NE555D";"SO08";"IC1";"TIMER";"TI";"NE555DR";"unknown";
""",
    "altium_suppliers": """\
Line #,Name,Description,Designator,Quantity,Manufacturer 1,Manufacturer Part Number 1,Manufacturer 2,\
Manufacturer Part Number 2,Supplier 1,Supplier Part Number 1,Supplier Order Qty 1,Supplier Unit Price 1
1,100n,Capacitor,"C1, C2",2,Samsung,CL10B104KB8NNNC,Yageo,CC0603KRX7R9BB104,Mouser,187-CL10B104KB8NNNC,20,0.01
2,10k,Resistor,"R1, R2, R3",3,Yageo,RC0603FR-0710KL,,,Mouser,603-RC0603FR-0710KL,30,0.01
3,NE555,Timer,U1,1,TI,NE555DR,,,Mouser,595-NE555DR,10,0.3
""",
    "orcad_wrapped_designators": """\
Amplifier  Revised: Friday, January 05, 2024
AMP-1          Revision: A

Bill Of Materials          January 5,2024      10:12:01\tPage1

Item\tQuantity\tReference\tPart\tMfr P/N
______________________________________________

1\t2\tC1,C2\t100n\tCL10B104KB8NNNC
2\t3\tR1,R2,\t10k\tRC0603FR-0710KL
\t\tR3
3\t1\tU1\tNE555\tNE555DR
""",
    "lcsc_cart": """\
LCSC Part Number,Manufacture Part Number,Manufacturer,Customer NO.,Package,Description,RoHS,Order Qty.,\
Min\\Mult Order Qty.,Unit Price,Order Price
C1591,CL10B104KB8NNNC,Samsung,,0603,100nF,YES,2,100\\100,0.01,0.02
C98220,RC0603FR-0710KL,Yageo,,0603,10k,YES,3,100\\100,0.01,0.03
C7593,NE555DR,TI,,SOIC-8,Timer,YES,1,5\\5,0.3,0.3
""",
    "digikey_cart": """\
Index,Quantity,Part Number,Manufacturer Part Number,Description,Customer Reference,Backorder,Unit Price,Extended Price
1,2,1276-1000-1-ND,CL10B104KB8NNNC,CAP CER 0.1UF,"C1,C2",0,0.1,$0.20
2,3,311-10.0KHRCT-ND,RC0603FR-0710KL,RES 10K,R1-R3,0,0.1,$0.30
3,1,296-6501-1-ND,NE555DR,IC TIMER,U1,0,0.3,$0.30
,,,,,,,Subtotal,$0.80
""",
    "farnell_cart": """\
Order Code,Quantity,Line Note,Description,Manufacturer,Manufacturer Part Number,Unit Price,Line Total
3013404,2,,Capacitor,Samsung,CL10B104KB8NNNC,0.01,0.02
2421850,3,,Resistor,Yageo,RC0603FR-0710KL,0.01,0.03
3121190,1,,Timer,TI,NE555DR,0.3,0.3
""",
    "seeed": """\
Designator,Manufacturer Part Number or Seeed SKU,Qty,Link
"C1,C2",CL10B104KB8NNNC,2,https://example.com/1
"R1,R2,R3",RC0603FR-0710KL,3,
U1,NE555DR,1,
""",
    "pcbway": """\
,,,Amp BOM,,,,,
Item #,*Designator,*Qty,Manufacturer,*Mfg Part #,Description / Value,*Package/Footprint ,Type,Your Instructions / Notes
1,"C1,C2",2,Samsung,CL10B104KB8NNNC,100n,0603,SMD,
2,"R1,R2,R3",3,Yageo,RC0603FR-0710KL,10k,0603,SMD,
3,U1,1,TI,NE555DR,Timer,SOIC-8,SMD,
4,,,,,,,,
Click for instructions on how to create a BOM,,,,,,,,
""",
    "sections_and_totals": """\
Amplifier parts,,,,
Item,Mfr Part No.,Qty,Price,Total
Passives,,,,
Capacitor 100n,CL10B104KB8NNNC,2 pcs,0.01,0.02
Resistor 10k,RC0603FR-0710KL,3x,0.01,0.03
Subtotal,,5,,0.05

Semiconductors,,,,
Item,Mfr Part No.,Qty,Price,Total
Timer,NE555DR,1,0.3,0.3
Total,,6,,0.35
Note: prices are from January,,,,
""",
    "batch_sizes": """\
Description,MPN,Qty for 100 boards,Qty for 10 boards,Qty / board
Capacitor,CL10B104KB8NNNC,200,20,2
Resistor,RC0603FR-0710KL,300,30,3
Timer,NE555DR,100,10,1
""",
    "chinese": """\
功放板物料清单
序号,物料名称,规格,封装,位号,单机用量,品牌,厂家型号,备注
1,贴片电容,100nF,0603,C1、C2,2,三星,CL10B104KB8NNNC,
2,贴片电阻,10K,0603,R1~R3,3,国巨,RC0603FR-0710KL,
3,定时器,NE555,SOP-8,U1,1,TI,NE555DR,
合计,,,,,6,,,
""",
    "bilingual": """\
位号 Designator,数量(Qty),制造商型号/MPN
C1，C2,2,CL10B104KB8NNNC
R1，R2，R3,3,RC0603FR-0710KL
U1,1,NE555DR
""",
    "german": """\
Pos.;Anzahl;Bauteile;Wert;Gehäuse;Hersteller;Herstellernummer;Einzelpreis
1;2,00;C1, C2;100n;0603;Samsung;CL10B104KB8NNNC;0,01 €
2;3,00;R1, R2, R3;10k;0603;Yageo;RC0603FR-0710KL;0,01 €
3;1,00;IC1;NE555;SO-8;TI;NE555DR;0,30 €
;;;;;;Summe;0,35 €
""",
    "markdown": """\
# Parts

| Qty | Refs | Value | MPN |
|----:|------|-------|-----|
| 2 | C1, C2 | 100n | CL10B104KB8NNNC |
| 3 | R1, R2, R3 | 10k | RC0603FR-0710KL |
| 1 | U1 | NE555 | NE555DR |
""",
    "markdown_with_links": """\
| Ref | MPN |
|-----|-----|
| C1, C2 | [CL10B104KB8NNNC](https://example.com/a) |
| R1-R3 | `RC0603FR-0710KL` |
| U1 | **NE555DR** |
""",
    "chinese_erp": """\
序号,子项物料编码,子项物料名称,用量:分子,用量:分母,损耗率%,位置号,厂家,订货型号
1,1.01.0001,电容,2,1,0,C1、C2,三星,CL10B104KB8NNNC
2,1.02.0001,电阻,3,1,0,R1～R3,国巨,RC0603FR-0710KL
3,1.03.0001,定时器,1,1,0,U1,TI,NE555DR
制表:,工程部
""",
    "japanese": """\
部品番号,品名,型名,メーカー,員数
C1 C2,コンデンサ,CL10B104KB8NNNC,Samsung,2
R1-R3,抵抗,RC0603FR-0710KL,Yageo,3
U1,タイマ,NE555DR,TI,1
""",
    "octopart": """\
Query,Qty,Manufacturer,MPN,Schematic Reference,Total Qty (@ Batch Size: 5),SKU,SKU,Packaging,Packaging
,,,,,,Digi-Key,Mouser,Digi-Key,Mouser
100n,2,Samsung,CL10B104KB8NNNC,"C1,C2",10,1276-1000-1-ND,187-CL10B104KB8NNNC,Cut Tape,Reel
10k,3,Yageo,RC0603FR-0710KL,"R1,R2,R3",15,311-10.0KHRCT-ND,,Cut Tape,
555,1,TI,NE555DR,TIMER,5,296-6501-1-ND,595-NE555DR,Tube,Tube
""",
    "header_on_two_rows": """\
Designator,Quantity,Manufacturer,,Supplier,
,,Name,Part Number,Name,Part Number
"C1,C2",2,Samsung,CL10B104KB8NNNC,Mouser,187-CL10B104KB8NNNC
R1-3,3,Yageo,RC0603FR-0710KL,Mouser,603-RC0603FR-0710KL
U1,1,TI,NE555DR,Mouser,595-NE555DR
""",
}

WITHOUT_MPNS = {
    "kicad_pcbnew": """\
"Id";"Designator";"Package";"Quantity";"Designation";"Supplier and ref";
1;"C1,C2";"C_0603";2;"100n";;;
2;"R1,R2,R3";"R_0603";3;"10k";;;
3;"U1";"SOIC-8";1;"NE555";;;
""",
    "kicad_in_spanish": """\
"Id";"Identificador";"Huella";"Cantidad";"Identificación";"Suministrador y ref";
1;"C1,C2";"C_0603";2;"100n";;;
2;"R_EN,R_A,R_B";"R_0603";3;"10k";;;
3;"U1";"SOIC-8";1;"NE555";;;
""",
    "section_with_a_formula": """\
Item,Quantity (per board),Quantity (total),Shop,Link
Capacitor,2,4,Mouser,link
Others,,0,,
Resistor,3,6,Digikey,link
Timer,1,2,Mouser,https://www.mouser.com/timer
""",
    "jlcpcb": """\
Comment,Designator,Footprint,JLCPCB Part #（optional）
100n,"C1,2",0603,C1591
10k,R1 - R3,0603,C98220
NE555,U1,SOIC-8,C7593
""",
    "diptrace": """\
"#";"RefDes";"Value";"Name";"Pattern";"Quantity"
"1";"C1, C2";"100n";"CAP_0603";"CAP_0603";"2"
"2";"R1, R2, R3";"10k";"RES_0603";"RES_0603";"3"
"3";"U1";"";"NE555D";"SOIC-8";"1"
"";"";"";"";"";"6"
""",
    "eagle_aligned": """\
Partlist exported from /home/u/amp.sch at 05.01.24 10:12

Qty Value   Device     Package Parts      Description
2   100n    C-EUC0603  C0603   C1, C2     CAPACITOR, European symbol
3   10k 1%  R-EU_R0603 R0603   R1, R2, R3 RESISTOR, European symbol
1           NE555D     SO08    IC1        TIMER
""",
    "right_aligned": """\
Part            Qty  Note
Capacitor 100n    2
Resistor 10k      3  any make
Timer             1
""",
    "fritzing_shopping_list": """\
Amount,Part Type,Properties
2,Ceramic Capacitor,capacitance 100nF; package 0603
3,10k Resistor,tolerance 5%; package 0603
1,555 Timer,package SO8
""",
    "interactive_bom": """\
\tSourced\tPlaced\tReferences\tValue\tFootprint\tQuantity
1\t\t\tC1, C2\t100n\tC_0603\t2
2\t\t\tR1, R2, R3\t10k\tR_0603\t3
3\t\t\tU1\tNE555\tSOIC-8\t1
""",
    "unescaped_inch_mark": """\
"Ref","Value","Footprint","Qty"
"C1,C2","100n","Radial 0.1"","2"
"R1,R2,R3","10k","0.4" axial","3"
"U1","NE555","DIP-8","1"
""",
}

MPNS = ["CL10B104KB8NNNC", "RC0603FR-0710KL", "NE555DR"]

UNSURE = {
    "no_header": '"C1,C2",100n,2,CL10B104KB8NNNC\nR1-R3,10k,3,RC0603FR-0710KL\nU1,timer,1,NE555DR\n',
    "unknown_language": "Osa;Kpl;Tyyppi\nkonkka;2;CL10B104KB8NNNC\nvastus;3;RC0603FR-0710KL\najastin;1;NE555DR\n",
    "part_number_of_whom": "Part Number,Qty\nCL10B104KB8NNNC,2\nRC0603FR-0710KL,3\nNE555DR,1\n",
    "unstated_batch": "Ref,Qty,MPN\nC1 C2,10,CL10B104KB8NNNC\nR1-R3,15,RC0603FR-0710KL\nU1,5,NE555DR\n",
    "only_batch_sizes": "MPN,Qty x10,Qty x1\nCL10B104KB8NNNC,20,2\nRC0603FR-0710KL,30,3\nNE555DR,10,1\n",
    "one_batch_size": "MPN,Qty for 10 boards\nCL10B104KB8NNNC,20\nRC0603FR-0710KL,30\nNE555DR,10\n",
    "order_quantities": "Ref,Order Qty,MPN\nC1 C2,100,CL10B104KB8NNNC\nR1-R3,10,RC0603FR-0710KL\nU1,1,NE555DR\n",
    "alternate_on_next_row": (
        "Ref,Qty,MPN\nC1 C2,2,CL10B104KB8NNNC\n,,CC0603KRX7R9BB104\nR1-R3,3,RC0603FR-0710KL\nU1,1,NE555DR\n"
    ),
    "marked_substitute": (
        "位号,用量,制造商型号,主/替\nC1 C2,2,CL10B104KB8NNNC,主料\nC1 C2,2,CC0603KRX7R9BB104,替代料\n"
        "R1-R3,3,RC0603FR-0710KL,主料\nU1,1,NE555DR,主料\n"
    ),
    "vendor_for_manufacturer": (
        "Ref,Vendor,Vendor P/N\nC1 C2,Samsung,CL10B104KB8NNNC\nR1-R3,Yageo,RC0603FR-0710KL\nU1,TI,NE555DR\n"
    ),
    "unknown_header": "Qty,Part,Notes,Code\n2,cap,,CL10B104KB8NNNC\n3,res,,RC0603FR-0710KL\n1,timer,,NE555DR\n",
    "side_by_side": "Part,Qty,MPN,,Part,Qty,MPN\ncap,2,CL10B104KB8NNNC,,timer,1,NE555DR\nres,3,RC0603FR-0710KL\n",
    "pasted_twice": "Ref,MPN\n" + "C1 C2,CL10B104KB8NNNC\nR1-R3,RC0603FR-0710KL\nU1,NE555DR\n" * 2,
    "under_another_header": (
        "Ref,Manufacturer,Footprint\nC1 C2,Samsung,CL10B104KB8NNNC\nR1-R3,Yageo,RC0603FR-0710KL\nU1,TI,NE555DR\n"
    ),
}


@pytest.mark.parametrize("layout", [*WITH_MPNS, *WITHOUT_MPNS])
def test_an_ordinary_layout_is_read_without_asking(layout):
    reading = bom.read("bom.csv", (WITH_MPNS | WITHOUT_MPNS)[layout].encode())

    assert [line.quantity for line in reading.lines] == [2, 3, 1]
    assert [line.mpn for line in reading.lines] == (MPNS if layout in WITH_MPNS else ["", "", ""])
    assert all(line.mpn or line.value or line.description for line in reading.lines)
    assert not any(line.dnp for line in reading.lines)
    assert [str(reason) for reason in reading.reasons] == []
    assert reading.sure


@pytest.mark.parametrize("layout", UNSURE)
def test_a_doubtful_layout_is_guessed_and_shown_to_a_person(layout):
    reading = bom.read("bom.csv", UNSURE[layout].encode())

    assert [(line.mpn, line.quantity) for line in reading.lines] == list(zip(MPNS, [2, 3, 1], strict=True))
    assert reading.reasons
    assert not reading.sure


@pytest.mark.parametrize("text", (WITH_MPNS | WITHOUT_MPNS | UNSURE).values(), ids=WITH_MPNS | WITHOUT_MPNS | UNSURE)
def test_every_row_is_accounted_for_once(text):
    reading = bom.read("bom.csv", text.encode())

    rows = [*{line.row for line in reading.lines}, *(row.row for row in reading.skipped + reading.not_parts)]
    assert sorted(rows) == [number for number, line in enumerate(text.splitlines(), 1) if line.strip()]


@pytest.mark.parametrize("text", UNSURE.values(), ids=UNSURE)
def test_confirming_the_guess_gives_the_same_lines(text):
    guessed = bom.read("bom.csv", text.encode())

    confirmed = bom.read("bom.csv", text.encode(), mapping=guessed.mapping)

    assert confirmed.sure
    assert confirmed.lines == guessed.lines
