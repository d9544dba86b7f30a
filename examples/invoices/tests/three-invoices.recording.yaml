# A recorded run. Replay it with: tutti test <this file>
recording: 1
note: The turns come from a scripted model, not from a real one.
workflow:
  file: ../invoices.tutti.yaml
  id: invoices
models:
  - test/stand-in
run: run-e0c5abb39206
date: 2027-01-02
status: completed
shared:
  access:
    files: read
steps:
  extract:
    name: Invoice reader
    reads:
      - "{{item}}"
    forEach:
      files: invoices/*
    instructions: |
      Copy the facts of the invoice {{item}}, and give that path as `file`.
      Copy amounts as they are printed, even where they look wrong. Never work one out.
      If the file is not an invoice, give up.
    result:
      type: object
      properties:
        file:
          type: string
        supplier:
          type: string
        number:
          type: string
        date:
          type: string
          pattern: ^\d{4}-\d{2}-\d{2}$
          description: The date of issue
        currency:
          type: string
          pattern: ^[A-Z]{3}$
        net:
          type: number
        tax:
          type: number
        total:
          type: number
      required:
        - file
        - supplier
        - number
        - date
        - currency
        - net
        - tax
        - total
      additionalProperties: false
  ledger:
    name: Ledger
    after:
      - extract
    outputs:
      - path: ledger.csv
    type: command
    run: node ledger.mjs
tasks:
  extract:
    status: completed
  extract#0:
    item: invoices/hosting.txt
    read:
      invoices/hosting.txt: sha256:eb5427c40485b780
    turns:
      - says: '{"supplier":"=Example \"Hosting\"","date":"1 March","net":60,"tax":12,"total":72,"file":"invoices/hosting.txt","number":"1","currency":"EUR"}'
      - reminded: result
        says: '{"supplier":"=Example \"Hosting\"","date":"2026-03-01","net":60,"tax":12,"total":72,"file":"invoices/hosting.txt","number":"1","currency":"EUR"}'
    status: completed
    result:
      supplier: =Example "Hosting"
      date: 2026-03-01
      net: 60
      tax: 12
      total: 72
      file: invoices/hosting.txt
      number: "1"
      currency: EUR
  extract#1:
    item: invoices/office.pdf
    read:
      invoices/office.pdf: sha256:4f40879d25066f87
    turns:
      - says: '{"supplier":"Sample Office","date":"1 March","net":95,"tax":19,"total":114,"file":"invoices/office.pdf","number":"1","currency":"EUR"}'
      - reminded: result
        says: '{"supplier":"Sample Office","date":"2026-03-09","net":95,"tax":19,"total":114,"file":"invoices/office.pdf","number":"1","currency":"EUR"}'
    status: completed
    result:
      supplier: Sample Office
      date: 2026-03-09
      net: 95
      tax: 19
      total: 114
      file: invoices/office.pdf
      number: "1"
      currency: EUR
  extract#2:
    item: invoices/printing.txt
    read:
      invoices/printing.txt: sha256:9d8029df79d0e3a1
    turns:
      - says: '{"supplier":"Musterdruck","date":"1 March","net":1180,"tax":224.2,"total":1440.2,"file":"invoices/printing.txt","number":"1","currency":"EUR"}'
      - reminded: result
        says: '{"supplier":"Musterdruck","date":"2026-03-17","net":1180,"tax":224.2,"total":1440.2,"file":"invoices/printing.txt","number":"1","currency":"EUR"}'
    status: completed
    result:
      supplier: Musterdruck
      date: 2026-03-17
      net: 1180
      tax: 224.2
      total: 1440.2
      file: invoices/printing.txt
      number: "1"
      currency: EUR
  ledger:
    command:
      exit: 0
      stdout: |
        Invoices in ledger.csv: 3.
        Check invoices/printing.txt: net and tax do not add up to total.
    left:
      ledger.csv: "﻿\"date\",\"supplier\",\"number\",\"currency\",\"net\",\"tax\",\"total\",\"file\",\"check\"\r

        \"2026-03-01\",\"'=Example \"\"Hosting\"\"\",\"1\",\"EUR\",60,12,72,\"invoices/hosting.txt\",\"\"\r

        \"2026-03-09\",\"Sample Office\",\"1\",\"EUR\",95,19,114,\"invoices/office.pdf\",\"\"\r

        \"2026-03-17\",\"Musterdruck\",\"1\",\"EUR\",1180,224.2,1440.2,\"invoices/printing.txt\",\"net and tax do not add up to total\"\r\n"
    status: completed
    result: |-
      Invoices in ledger.csv: 3.
      Check invoices/printing.txt: net and tax do not add up to total.
    wrote:
      ledger.csv: sha256:666abac07a41cf84
files:
  invoices/hosting.txt: |
    EXAMPLE HOSTING LTD
    Invoice EH-20418
    Issued 1 March 2026, due 31 March 2026

    Virtual server, March            EUR  48.00
    Backups, 200 GB                  EUR  12.00

    Subtotal                         EUR  60.00
    VAT 20%                          EUR  12.00
    Amount due                       EUR  72.00
  invoices/office.pdf:
    base64: JVBERi0xLjMKJZOMi54gUmVwb3J0TGFiIEdlbmVyYXRlZCBQREYgZG9jdW1lbnQgKG9wZW5zb3VyY2UpCjEgMCBvYmoKPDwKL0YxIDIgMCBSIC9GMiAzIDAgUgo+PgplbmRvYmoKMiAwIG9iago8PAovQmFzZUZvbnQgL0hlbHZldGljYSAvRW5jb2RpbmcgL1dpbkFuc2lFbmNvZGluZyAvTmFtZSAvRjEgL1N1YnR5cGUgL1R5cGUxIC9UeXBlIC9Gb250Cj4+CmVuZG9iagozIDAgb2JqCjw8Ci9CYXNlRm9udCAvSGVsdmV0aWNhLUJvbGQgL0VuY29kaW5nIC9XaW5BbnNpRW5jb2RpbmcgL05hbWUgL0YyIC9TdWJ0eXBlIC9UeXBlMSAvVHlwZSAvRm9udAo+PgplbmRvYmoKNCAwIG9iago8PAovQ29udGVudHMgOCAwIFIgL01lZGlhQm94IFsgMCAwIDU5NS4yNzU2IDg0MS44ODk4IF0gL1BhcmVudCA3IDAgUiAvUmVzb3VyY2VzIDw8Ci9Gb250IDEgMCBSIC9Qcm9jU2V0IFsgL1BERiAvVGV4dCAvSW1hZ2VCIC9JbWFnZUMgL0ltYWdlSSBdCj4+IC9Sb3RhdGUgMCAvVHJhbnMgPDwKCj4+IAogIC9UeXBlIC9QYWdlCj4+CmVuZG9iago1IDAgb2JqCjw8Ci9QYWdlTW9kZSAvVXNlTm9uZSAvUGFnZXMgNyAwIFIgL1R5cGUgL0NhdGFsb2cKPj4KZW5kb2JqCjYgMCBvYmoKPDwKL0F1dGhvciAoKSAvQ3JlYXRpb25EYXRlIChEOjIwMDAwMTAxMDAwMDAwKzAwJzAwJykgL0NyZWF0b3IgKGFub255bW91cykgL0tleXdvcmRzICgpIC9Nb2REYXRlIChEOjIwMDAwMTAxMDAwMDAwKzAwJzAwJykgL1Byb2R1Y2VyIChSZXBvcnRMYWIgUERGIExpYnJhcnkgLSBcKG9wZW5zb3VyY2VcKSkgCiAgL1N1YmplY3QgKHVuc3BlY2lmaWVkKSAvVGl0bGUgKEludm9pY2UgNzczMSkgL1RyYXBwZWQgL0ZhbHNlCj4+CmVuZG9iago3IDAgb2JqCjw8Ci9Db3VudCAxIC9LaWRzIFsgNCAwIFIgXSAvVHlwZSAvUGFnZXMKPj4KZW5kb2JqCjggMCBvYmoKPDwKL0ZpbHRlciBbIC9BU0NJSTg1RGVjb2RlIC9GbGF0ZURlY29kZSBdIC9MZW5ndGggMzQxCj4+CnN0cmVhbQpHYXNKTmhiMWpAJkJFXSY9KyJBLi44azRZUl1PNGBWQlllRllpJ2pWLkJCbV1CcmgkbFJxOEVXWm42aGtnalNVM1FRbFhxJXUhKHNKWWczNSpKJDFEIypQKyVILFFoUUtmQj06JjVPTUwnO25VIShwbW0vLTA/Lk48ZVxGYVFLPipgaytlcjZnYm43S0RfTiFAY0Y5TD8nMTRldSNNbTtjRis0YTgvYS0xKSlzMF9CPTEzOCc4RlUwVUY6NkMoKUQiYURVT1ZCb0c4LEw8SSJEO24kZEJvcShPXy1QJlMmXmZWJCItLm8zTFpzPDQ2aT8tIj5CTFFIX2dRWSpSLCcqRnNFXmhqZTQlYVs7YnBUUlYuUGAjS2ViTjZhZDY6cDJndG4rcGllZnRtW2ZOJSFgSVw3MmRfRDFWVEdIOWVLMCxTXV1lbyJYazlNVjBwVldNLC5+PmVuZHN0cmVhbQplbmRvYmoKeHJlZgowIDkKMDAwMDAwMDAwMCA2NTUzNSBmIAowMDAwMDAwMDYxIDAwMDAwIG4gCjAwMDAwMDAxMDIgMDAwMDAgbiAKMDAwMDAwMDIwOSAwMDAwMCBuIAowMDAwMDAwMzIxIDAwMDAwIG4gCjAwMDAwMDA1MjQgMDAwMDAgbiAKMDAwMDAwMDU5MiAwMDAwMCBuIAowMDAwMDAwODQ4IDAwMDAwIG4gCjAwMDAwMDA5MDcgMDAwMDAgbiAKdHJhaWxlcgo8PAovSUQgCls8ZjQzNDcxMzFhMjM2NDYyMTg0NTkwMmE4OWZlOGU3MzY+PGY0MzQ3MTMxYTIzNjQ2MjE4NDU5MDJhODlmZThlNzM2Pl0KJSBSZXBvcnRMYWIgZ2VuZXJhdGVkIFBERiBkb2N1bWVudCAtLSBkaWdlc3QgKG9wZW5zb3VyY2UpCgovSW5mbyA2IDAgUgovUm9vdCA1IDAgUgovU2l6ZSA5Cj4+CnN0YXJ0eHJlZgoxMzM4CiUlRU9GCg==
  invoices/printing.txt: |
    Musterdruck GmbH
    Rechnung Nr. 2026-0311
    Rechnungsdatum: 17.03.2026

    2.000 Broschüren, A5, 16 Seiten      1.150,00 €
    Versand                                 30,00 €

    Nettobetrag                          1.180,00 €
    Umsatzsteuer 19 %                      224,20 €
    Rechnungsbetrag                      1.440,20 €
scripts:
  ledger.mjs: sha256:4636c613a9b39ef5
