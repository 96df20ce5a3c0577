; The Windows installer. packaging/build.py defines VERSION, TARGET, APP, WORK and OUT.
Target ${TARGET}
SetCompressor /SOLID lzma
SetCompressorDictSize 64
ManifestDPIAware true
Name "dgapp"
OutFile "${OUT}"

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\dgapp"
!define WINDOW "$INSTDIR\dgapp-window.exe"

; Someone without administrator rights is never asked for them, and installs for themselves.
!define MULTIUSER_EXECUTIONLEVEL Highest
!define MULTIUSER_MUI
!define MULTIUSER_INSTALLMODE_COMMANDLINE
!define MULTIUSER_INSTALLMODE_DEFAULT_CURRENTUSER
!define MULTIUSER_INSTALLMODE_DEFAULT_REGISTRY_KEY "${UNINSTALL_KEY}"
!define MULTIUSER_INSTALLMODE_DEFAULT_REGISTRY_VALUENAME "InstallLocation"
!define MULTIUSER_INSTALLMODE_FUNCTION ChooseFolder
!include MultiUser.nsh
!include MUI2.nsh
!include FileFunc.nsh

Var StatedFolder

!define MUI_ICON "${WORK}\dgapp.ico"
!define MUI_UNICON "${WORK}\dgapp.ico"
!define MUI_WELCOMEPAGE_TEXT "This installs dgapp ${VERSION}. It needs no administrator rights and no network.$\r$\n$\r$\ndgapp is for research, not for clinical decisions. It is free software under the GNU General Public License, with no warranty."
!define MUI_UNCONFIRMPAGE_TEXT_TOP "dgapp will be removed. Your projects and data stay where they are."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MULTIUSER_PAGE_INSTALLMODE
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName "dgapp"
VIAddVersionKey FileDescription "dgapp installer"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey ProductVersion "${VERSION}"
VIAddVersionKey LegalCopyright "GPL-3.0-or-later"

!macro Stop status message
  MessageBox MB_OK|MB_ICONEXCLAMATION "${message}" /SD IDOK
  SetErrorLevel ${status}
  Abort
!macroend

; A running program cannot be written to, and removing its files could cost someone their work.
!macro StopIfRunning program
  ${If} ${FileExists} "${program}"
    ClearErrors
    FileOpen $9 "${program}" a
    ${If} ${Errors}
      !insertmacro Stop 3 "dgapp is running, or its folder cannot be changed. Save your work, close dgapp and try again."
    ${EndIf}
    FileClose $9
  ${EndIf}
!macroend

Function .onInit
  StrCpy $StatedFolder $INSTDIR  ; from /D=, which MultiUser.nsh would overwrite
  SetRegView 64
  !insertmacro MULTIUSER_INIT
FunctionEnd

Function ChooseFolder
  ReadRegStr $INSTDIR SHCTX "${UNINSTALL_KEY}" "InstallLocation"
  ${If} $StatedFolder != ""
    StrCpy $INSTDIR $StatedFolder
  ${ElseIf} $INSTDIR != ""
  ${ElseIf} $MultiUser.InstallMode == "AllUsers"
    StrCpy $INSTDIR "$PROGRAMFILES64\dgapp"
  ${Else}
    StrCpy $INSTDIR "$LOCALAPPDATA\Programs\dgapp"
  ${EndIf}
FunctionEnd

Function un.onInit
  SetRegView 64
  !insertmacro MULTIUSER_UNINIT
FunctionEnd

Section
  ClearErrors
  CreateDirectory $INSTDIR
  GetTempFileName $0 $INSTDIR
  ${If} ${Errors}
    !insertmacro Stop 4 "You may not write to $INSTDIR. Choose another folder."
  ${EndIf}
  Delete $0
  !insertmacro StopIfRunning "${WINDOW}"
  !insertmacro StopIfRunning "$INSTDIR\dgapp.exe"

  ; An earlier version goes first, so that none of its libraries is left to be loaded.
  ReadRegStr $0 SHCTX "${UNINSTALL_KEY}" "InstallLocation"
  ${If} $0 != ""
  ${AndIf} ${FileExists} "$0\uninstall.exe"
    ClearErrors
    ExecWait '"$0\uninstall.exe" /S /$MultiUser.InstallMode _?=$0' $1
    ${If} ${Errors}
    ${OrIf} $1 != 0
      !insertmacro Stop 3 "The earlier dgapp could not be removed. Close it and try again."
    ${EndIf}
    Delete "$0\uninstall.exe"
    RMDir $0
  ${EndIf}

  SetOutPath $INSTDIR
  File /r "${APP}\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  SetOutPath $PROFILE  ; where the shortcut starts
  CreateShortcut "$SMPROGRAMS\dgapp.lnk" "${WINDOW}"

  WriteRegStr SHCTX "Software\Classes\.dgproj" "" "dgapp.project"
  WriteRegStr SHCTX "Software\Classes\dgapp.project" "" "dgapp project"
  WriteRegStr SHCTX "Software\Classes\dgapp.project\DefaultIcon" "" "${WINDOW},0"
  WriteRegStr SHCTX "Software\Classes\dgapp.project\shell\open\command" "" '"${WINDOW}" "%1"'
  WriteRegStr SHCTX "${UNINSTALL_KEY}" "DisplayName" "dgapp"
  WriteRegStr SHCTX "${UNINSTALL_KEY}" "DisplayVersion" "${VERSION}"
  WriteRegStr SHCTX "${UNINSTALL_KEY}" "DisplayIcon" "${WINDOW},0"
  WriteRegStr SHCTX "${UNINSTALL_KEY}" "InstallLocation" $INSTDIR
  WriteRegStr SHCTX "${UNINSTALL_KEY}" "UninstallString" '"$INSTDIR\uninstall.exe" /$MultiUser.InstallMode'
  WriteRegStr SHCTX "${UNINSTALL_KEY}" "QuietUninstallString" '"$INSTDIR\uninstall.exe" /S /$MultiUser.InstallMode'
  WriteRegDWORD SHCTX "${UNINSTALL_KEY}" "NoModify" 1
  WriteRegDWORD SHCTX "${UNINSTALL_KEY}" "NoRepair" 1
  ${GetSize} "$INSTDIR\dgapp-files" "/S=0K" $0 $1 $2
  WriteRegDWORD SHCTX "${UNINSTALL_KEY}" "EstimatedSize" $0
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"  ; associations changed
SectionEnd

Section Uninstall
  !insertmacro StopIfRunning "${WINDOW}"
  !insertmacro StopIfRunning "$INSTDIR\dgapp.exe"
  !include /CHARSET=UTF8 "${WORK}\remove.nsh"
  Delete "$INSTDIR\uninstall.exe"
  RMDir $INSTDIR

  ; There may be one installation for this user and one for all, and only this one's entries go.
  ReadRegStr $0 HKLM "${UNINSTALL_KEY}" "InstallLocation"
  ${If} $0 == $INSTDIR
    SetShellVarContext all
  ${Else}
    SetShellVarContext current
  ${EndIf}
  ReadRegStr $0 SHCTX "${UNINSTALL_KEY}" "InstallLocation"
  ${If} $0 == $INSTDIR
    Delete "$SMPROGRAMS\dgapp.lnk"
    DeleteRegKey SHCTX "Software\Classes\.dgproj"
    DeleteRegKey SHCTX "Software\Classes\dgapp.project"
    DeleteRegKey SHCTX "${UNINSTALL_KEY}"
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
  ${EndIf}
SectionEnd
