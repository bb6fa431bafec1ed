class ModuleDocFragment:
    DOCUMENTATION = """
options:
  address: {type: str, required: true, description: "The BMC's host name or address, with a port unless that is 443."}
  username: {type: str, required: true, description: The BMC account.}
  password: {type: str, required: true, description: Its password.}
  validate_certs: {type: bool, default: true, description: Whether the BMC's certificate is checked.}
  ca_path: {type: path, description: The file of the certificate's issuer.}
  system: {type: str, default: "", description: "The system's id, where the BMC has several."}
  timeout: {type: int, default: 60, description: The seconds that a request may take.}
"""
