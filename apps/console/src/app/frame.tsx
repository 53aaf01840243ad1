import './frame.css';
import { type ReactNode, useEffect, useRef } from 'react';
import { Navigate, NavLink, Route, Routes, useLocation } from 'react-router';
import { useMe } from '../api';
import { SECTIONS } from '../pages';
import { Button, Empty, Page } from '../ui';
import { Account } from './account';
import { CrashGuard } from './crash-guard';
import logo from '../ui/logo.svg';

export function Frame({ signOut }: { signOut: () => void }): ReactNode {
  const { isAdmin } = useMe();
  const { pathname } = useLocation();
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    // As a page load would, so that the keyboard and a screen reader start at the new page.
    main.current!.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [pathname]);
  const sections = SECTIONS.filter(({ adminOnly }) => isAdmin || !adminOnly);

  return (
    <div className="frame">
      <header className="side">
        <span className="skip">
          <Button onClick={() => main.current!.focus()}>Skip to the page</Button>
        </span>
        <span className="brand">
          <img src={logo} alt="" width={24} height={24} /> Weir
        </span>
        <nav aria-label="Pages">
          {sections.map(({ path, title }) => (
            <NavLink key={path} to={`/${path}`}>
              {title}
            </NavLink>
          ))}
        </nav>
        <Account signOut={signOut} />
      </header>
      <main className="content" ref={main} tabIndex={-1}>
        <CrashGuard key={pathname.split('/')[1]}>
          <Routes>
            <Route index element={<Navigate to="/overview" replace />} />
            {sections.map(({ path, component: Section }) => (
              <Route key={path} path={`${path}/*`} element={<Section />} />
            ))}
            <Route
              path="*"
              element={
                <Page title="Not found">
                  <Empty title="There is no such page">{!isAdmin && 'Some pages need an admin token.'}</Empty>
                </Page>
              }
            />
          </Routes>
        </CrashGuard>
      </main>
    </div>
  );
}
